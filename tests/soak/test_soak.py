"""Numbered prompts while things go wrong. SOAK_SEED chooses the run, SOAK_PERCENT its length."""

import os
import random
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from lazy_llm.agents.registry import MANIFESTS
from tests.conformance.profile import PROFILES
from tests.harness.sandbox import Sandbox
from tests.harness.waiting import until
from tests.soak import faults

SEED, PERCENT = int(os.environ.get("SOAK_SEED", 1)), int(os.environ.get("SOAK_PERCENT", 100))
NUMBER = re.compile(r"prompt (\d+) ")
MAY_HAVE_ARRIVED = ("may have arrived", "could not be confirmed")


class Run:
    def __init__(self, world, profile):
        self.world, self.profile, self.random = world, profile, random.Random(SEED)
        self.name = profile.name if profile else "demo"
        demo = [
            sys.executable,
            "-S",
            str(Path(__file__).with_name("logged_demo.py")),
            str(world.log),
        ]
        agents = {self.name: {"cmd": world.command(self.name) if profile else demo}}
        self.options = {
            "agent": self.name,
            "agents": agents,
            "split": {"size": 0.6},
            "stale_after": 120,
        }
        self.sent = {}  # number to text and sender
        self.open_editor()

    def open_editor(self):
        self.editor = self.world.editor(options=self.options)

    def send(self, editor, directive=""):
        number = len(self.sent) + 1
        filler = "\nmore naïve text" * self.random.choice([0, 0, 1, 8])
        self.sent[number] = f"prompt {number} {directive or 'plain'}{filler}", editor.pid
        editor.send(self.sent[number][0])

    def settle(self, editor):
        """Wait until nothing is waiting. The user clears any draft left by a send cut short."""

        def idle():
            editor.request("list")  # it follows the sends in their lane
            agents = editor.agents().values()
            for agent in agents:
                if "draft" in agent.get("hold", "") and editor.kinds()[-1:] == ["held.draft"]:
                    self.world.tmux("copy-mode", "-q", "-t", agent["terminal"])
                    # A line, wherever the cursor is.
                    editor.agent_type("\x15\x7f\x0b", agent["terminal"])
            waiting = any(status == "waiting" for status, _ in editor.queue())
            return not waiting and all(agent["state"] in ("READY", "CLOSED") for agent in agents)

        editor.until(idle, seconds=180)

    def check_pull(self):
        """Also leaves an agent running, for the next fault."""
        self.send(self.editor)
        self.settle(self.editor)
        text = self.sent[len(self.sent)][0]
        if self.world.received()[-1:] != [text]:
            return self.check_pull()  # it followed a prompt that failed, and is unsent with it
        first, count = text.split("\n")[0], text.count("\n") + 1
        wanted = (
            f"Reply to: {first}"
            if self.profile
            else f"You wrote {count} line(s), starting:\n\n```text\n{first}\n```"
        )
        self.editor.wait_state("READY")
        assert re.sub(r"\A## Demo reply \d+\n\n", "", self.editor.pull()) == wanted
        self.pane = self.editor.terminal()
        return None

    def check_arrivals(self):
        received = self.world.received()
        numbers = [int(NUMBER.match(text)[1]) for text in received]
        assert [self.sent[number][0] for number in numbers] == received, "a prompt was mangled"
        # Agents retry those.
        once = [number for number in numbers if "[[fail]]" not in self.sent[number][0]]
        for sender in {sender for _, sender in self.sent.values()}:
            own = [number for number in once if self.sent[number][1] == sender]
            assert own == sorted(set(own)), "twice, or out of order"
        # A killed agent may have recorded a prompt without passing it to the model.
        archive = MANIFESTS[self.name].load().archive(self.world.project, self.world.env)
        recorded = {
            int(m[1]) for one in archive for turn in one.turns() if (m := NUMBER.match(turn.prompt))
        }
        unsent = {
            int(NUMBER.match(row["preview"])[1]): row["reason"]
            for row in self.editor.request("queue.list")
        }
        assert self.sent.keys() - {*numbers, *recorded, *unsent} == set(), "lost"
        for number in unsent.keys() & set(numbers):
            assert any(words in unsent[number] for words in MAY_HAVE_ARRIVED), unsent[number]
        assert not (self.world.project / "made-by-agent.txt").exists(), "a dialog was answered"
        print(
            f"{self.name}: {len(self.sent)} prompts, {len(set(numbers))} arrived, "
            f"{len(unsent)} listed as unsent"
        )

    def check_leftovers(self):
        self.editor.command("Llm close")
        self.editor.wait_state("CLOSED")
        self.editor.keys(":qa!<CR>")
        self.editor.disconnect()

        def leftovers():
            """An empty lock file that an agent held to its end is swept by the next host."""
            ours = [
                line
                for p in self.world.processes()
                if re.search("lazy_llm|tmux.* -C|<life", line := command(p))
            ]
            tmux = self.world.tmux("list-buffers") + self.world.tmux("list-clients")
            pipes = self.world.tmux("list-panes", "-aF", "#{?pane_pipe,pipe,}").split()
            return [
                *ours,
                *tmux.split(),
                *pipes,
                *(
                    p
                    for p in (self.world.root / "run").rglob("*")
                    if not p.is_dir() and p.suffix != ".lock"
                ),
            ]

        until(lambda: not leftovers(), leftovers)


def command(process):
    with suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


@pytest.fixture
def world():
    made = Sandbox()
    yield made
    made.close()


@pytest.mark.parametrize(
    "profile", [None, *PROFILES], ids=lambda profile: profile.name if profile else "demo"
)
def test_every_prompt_arrives_once_or_is_listed(world, profile):
    run, deck = Run(world, profile), []
    run.check_pull()
    while len(run.sent) < (100 if profile else 1000) * PERCENT // 100:
        kinds = faults.REAL_AGENTS if profile else faults.ANY_AGENT
        if profile and not profile.permission:
            kinds = [kind for kind in kinds if kind is not faults.dialog]
        deck = deck or run.random.sample(kinds, len(kinds))
        for _ in range(run.random.randint(1, 3 if profile else 12)):
            run.send(run.editor)
        # No wait for anything: it varies where the fault strikes.
        time.sleep(run.random.random() ** 2 * 0.3)
        print(len(run.sent), deck[-1].__name__)
        deck.pop()(run)
        run.settle(run.editor)
        run.check_pull()
    run.check_arrivals()
    run.check_leftovers()
