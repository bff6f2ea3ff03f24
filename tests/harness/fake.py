"""A fake agent in a fake terminal, behind the real contracts, and editors that have no Neovim."""

import itertools
import sys
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from lazy_llm import api
from lazy_llm.agents.registry import Spec
from lazy_llm.config import AgentOptions, Config
from lazy_llm.conversation.following import LazyTurn, Source
from lazy_llm.conversation.turns import Fixed
from lazy_llm.delivery import outbox
from lazy_llm.service import send
from lazy_llm.service.caller import Caller
from lazy_llm.session import events
from lazy_llm.session.sessions import Sessions
from lazy_llm.terminals.base import Backend, Terminal, TerminalGone
from lazy_llm.terminals.tmux.server import TmuxError

ENTER, ESCAPE, CYCLE = b"\r", b"\x1b", b"\x1b[Z"
MODES = {"ask": 1, "edit": 2, "plan": 0}  # with their ranks, in the order of the cycle
LATENCY_SECONDS = 0.01  # the most that one call to the terminal takes
SPEC = Spec("fake", AgentOptions(cmd=[sys.executable]))
numbers = itertools.count(1)


class Program:
    """The agent, and its process. A turn lasts until `finish`, or for `turn_seconds`."""

    pid, start = 1, 1

    def __init__(self, clock, folder):
        self.clock, self.folder = clock, folder
        self.box, self.shell_mode, self.dialog, self.working, self.running = (
            "",
            False,
            False,
            False,
            True,
        )
        self.turns, self.queued, self.output = [], [], ""
        self.turn_seconds, self.hook_seconds, self.hook_blocks = None, 0, False
        self.records, self.deaf, self.attended, self.suspended = True, False, False, False
        self.received, self.ran_in_shell, self.interrupted, self.hook_runs, self.lost = (
            [],
            [],
            [],
            [],
            [],
        )
        self.listeners, self.holder, self.blocked = {}, None, None
        self.mode, self.cycles, self.background = "ask", True, False
        self.modes_at_work, self.modes_of = [], {}  # entered in mid-turn; by prompt
        self.steers, self.hands_back = True, True
        self.conversation, self.archive, self.switches = "first", {}, True
        self.conversations_of, self.endings = {}, {}  # by prompt; by turn

    def changed(self):
        for listener in list(self.listeners.values()):
            listener(b"")

    def set(self, **fields):
        vars(self).update(fields)
        self.changed()

    def type(self, text):
        if self.dialog or self.deaf:
            self.lost.append(text)
        elif text.startswith("!") and not (self.box or self.shell_mode):
            self.set(shell_mode=True, box=text[1:])
        else:
            self.set(box=self.box + text)

    def enter(self):
        if self.dialog or not self.box:
            return
        text, self.box = self.box, ""
        if self.shell_mode:
            self.ran_in_shell.append(text)
        elif text.startswith(("/new", "/resume")):
            self.switch("".join(text.split()[1:]) or f"new-{next(numbers)}")
        else:
            self.queued.append(text)
        self.set(shell_mode=False)
        self._next()

    def switch(self, name):
        if self.switches:
            self.archive[self.conversation] = self.turns
            self.set(conversation=name, turns=self.archive.get(name, []))

    def cycle(self):
        if self.dialog:
            self.lost.append(CYCLE)
        elif self.cycles:
            names = list(MODES)
            self.set(mode=names[(names.index(self.mode) + 1) % len(names)])
            self.modes_at_work += [self.mode] * (self.working or self.background)

    def take(self):
        """As between two tool calls: what was typed in mid-turn reaches the model."""
        while self.queued and self.turns and not self.turns[0].done:
            self.turns[0] = replace(self.turns[0], done=True)
            self._record(self.queued.pop(0))

    def _next(self):
        if self.queued and not self.working:
            text = self.queued.pop(0)
            self.hook_runs.append(text)
            self.set(working=True, blocked=None)
            self.after(self.hook_seconds, lambda: self._begin(text))

    def _begin(self, text):
        if self.hook_blocks:
            self.set(working=False, box=text, blocked="no secrets")
            return
        self._record(text)

    def _record(self, text):
        self.received.append(text)
        self.modes_of[text], self.conversations_of[text] = self.mode, self.conversation
        turn = api.Turn(str(next(numbers)), text, "", self.clock.wall(), done=False)
        self.set(turns=[turn, *self.turns])
        if self.turn_seconds is not None:
            self.after(self.turn_seconds, lambda: self.turns[0] is turn and self.finish())

    def finish(self, response=None, outcome=api.Outcome.DONE, error=""):
        if self.turns and not self.turns[0].done:
            turn = self.turns[0]
            self.endings[turn.id] = outcome, error
            text = f"Reply to: {turn.prompt}" if response is None else response
            self.set(
                working=False, turns=[replace(turn, response=text, done=True), *self.turns[1:]]
            )
            self._next()

    def escape(self):
        if self.dialog:
            self.set(dialog=False)
        elif self.turns and not self.turns[0].done:
            self.interrupted.append(self.turns[0].prompt)
            if self.hands_back:
                self.box, self.queued = self.box + "".join(self.queued), []
            self.finish("", api.Outcome.INTERRUPTED)

    def after(self, seconds, act):
        if seconds:
            self.clock.start("agent", lambda: (self.clock.sleep(seconds), act()))
        else:
            act()

    def screen(self):
        mode = (
            "dialog"
            if self.dialog
            else "shell"
            if self.shell_mode
            else "busy"
            if self.working
            else "idle"
        )
        lines = [mode, self.output, *("" if self.dialog else self.box).split("\n")]
        return api.Screen(lines, lines, self.mode, attended=self.attended)

    def alive(self):
        return self.running

    def in_foreground(self):
        return not self.suspended

    def leads_terminal(self):
        return True

    def on_exit(self, callback):
        self.listeners[object()] = lambda _: self.running or callback()

    def environ(self):
        return {}

    def cwd(self):
        return self.folder

    def started_at(self):
        return self.clock.epoch


class Record(Fixed):
    def __init__(self, name, turns, endings=()):
        super().__init__(turns)
        self.id, self._endings = name, dict(endings)

    def _lazy_turns(self):
        for turn in super()._lazy_turns():
            outcome, error = self._endings.get(turn.prompt.turn, (turn.outcome, ""))
            notice = api.Notice(turn.prompt.turn, api.NoticeKind.ERROR, error)
            errors = [Source("error", error, partial(list, [notice]))] if error else []
            yield LazyTurn(turn.prompt, [*turn.sources, *errors], outcome)


class FakeAdapter(api.Adapter):
    new_command = "/new"
    past: ClassVar[dict] = {}  # each conversation's turns, which a test shares with its programs

    @classmethod
    def archive(cls, project, env):
        return (Record(name, turns) for name, turns in cls.past.items())

    @classmethod
    def resume_arguments(cls, conversation):
        return ["--resume", conversation.id]

    def resume_command(self, conversation):
        return f"/resume {conversation.id}"

    def vitals(self, seen):
        return api.Vitals(mode=seen.screen.title or None)

    def modes(self, seen):
        return [api.Mode(name, "", rank) for name, rank in MODES.items()]

    def route(self, mode, seen):
        names = [*MODES, *MODES]
        onward = names[names.index(seen.screen.title) + 1 :]
        return onward[: onward.index(mode)]

    def set_mode(self, mode, seen, console):
        for name in (*self.route(mode, seen), mode):
            self.seat.terminal.press(CYCLE)
            console.until(lambda screen, name=name: screen.title == name)

    def takes_input(self, seen):
        return self.seat.process.steers

    def steer(self, prompt, seen, console):
        return self.plan(prompt, seen, console)

    def observe(self, screen, context):
        mode, _, *box = screen.lines
        if mode in ("dialog", "shell"):
            return api.Observation(
                api.State.WAITING, api.Why.DIALOG() if mode == "dialog" else api.Why.MODE()
            )
        state = {"idle": api.State.READY, "busy": api.State.BUSY}.get(mode)
        seen, turns = api.Observation(state, draft="\n".join(box)), self.seat.process.turns
        seen = replace(seen, background=self.seat.process.background and mode == "idle")
        return context.doubt(seen, 1.0) if turns and not turns[0].done else seen

    def conversation(self):
        if not self.seat.process.records:
            raise api.Unrecorded("it keeps no transcript")
        program = self.seat.process
        return Record(program.conversation, program.turns, program.endings)

    def plan(self, prompt, seen, console):
        plan = super().plan(prompt, seen, console)
        return replace(plan, repeats=lambda *_: True, refusal=lambda _: self.seat.process.blocked)


MANIFEST = api.Manifest(
    "fake",
    "Fake",
    None,
    lambda *_: False,
    lambda: FakeAdapter,
    finder=lambda terminal, _: terminal.root,
)


class FakeTerminal(Terminal):
    """One editor's view of the program. `before` holds what happens just before its next call."""

    label, tty, here = "%1", "", True

    def __init__(self, program):
        self.root, self.tag, self.before = program, SPEC.tag(), {}
        self.failing = 0  # looks
        self.typed = []  # each text or key, with the screen that this editor had last seen
        self._seen = None

    def _call(self, name):
        self.root.clock.sleep(self.root.clock.random.random() * LATENCY_SECONDS)
        self.before.pop(name, lambda: None)()
        if not self.root.running:
            raise TerminalGone("it has closed")

    @contextmanager
    def lock(self):
        program = self.root
        program.clock.until(lambda: program.holder is None)
        program.holder = self
        try:
            yield
        finally:
            program.holder = None

    def watch(self, output):
        self.root.listeners[self] = output

    def unwatch(self):
        self.root.listeners.pop(self, None)

    def screen(self):
        self._call("screen")
        if self.failing:
            self.failing -= 1
            raise TmuxError("tmux: lost server")
        self._seen = self.root.screen()
        return self._seen

    def paste(self, text, then=b""):
        self._call("paste")
        self.typed.append((text, self._seen))
        self.root.type(text)
        self._keys(then)

    def press(self, keys):
        self._call("press")
        self._keys(keys)

    def _keys(self, keys):
        if keys:
            self.typed.append((keys, self._seen))
            {ENTER: self.root.enter, ESCAPE: self.root.escape, CYCLE: self.root.cycle}[keys]()

    def close(self):
        self.root.set(running=False)

    def scrollback(self, count):
        return self.root.screen().lines, True

    def visible(self):
        return True

    def show(self, split, focus):
        pass

    def hide(self):
        pass


class FakeBackend(Backend):
    shows_styles = True

    def __init__(self, terminals):
        self._terminals = terminals

    def terminals(self):
        return [terminal for terminal in self._terminals if terminal.root.running]

    def start(self, launch, cwd, split, tag, output):
        first = self._terminals[0].root
        program = Program(first.clock, cwd)
        program.archive, program.argv = first.archive, launch.argv[1:]
        program.conversation = f"new-{next(numbers)}"
        if program.argv[:1] == ["--resume"]:
            program.switch(program.argv[1])
        self._terminals.append(terminal := FakeTerminal(program))
        terminal.label = f"%{len(self._terminals)}"
        terminal.watch(output)
        return terminal


class FakeEditor:
    """The host's side of one editor: real sessions and services, and all that they have told it."""

    def __init__(self, *programs, listeners=()):
        self.clock, self.events, self.notices = programs[0].clock, [], []
        self.terminals = [FakeTerminal(program) for program in programs]
        for number, terminal in enumerate(self.terminals, 1):
            terminal.label = f"%{number}"
        self.terminal, backend = self.terminals[0], FakeBackend(self.terminals)
        listeners = [*listeners, lambda _, event: self.events.append(event)]
        self.sessions = Sessions([backend], lambda: backend, listeners, self.clock)
        self.sessions.configure(Config(agents={"fake": SPEC.options}))
        self.caller = Caller(self.sessions, Path(programs[0].folder), self.notices.append)
        self.session = self.use("%1")

    def use(self, label):
        return self.sessions.choose(self.caller.cwd, self.caller.target(label))

    def send(self, text, **arguments):
        id = f"prompt-{next(numbers):06}"
        send.send(self.caller, id, [text], **arguments)
        return id

    def start_turn(self, text):
        __tracebackhide__ = True
        self.send(text)
        self.until(lambda: text in self.sent())
        self.clock.sleep(1)

    def heard(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def sent(self):
        return [event.prompt.text for event in self.heard(events.Sent)]

    def shelved(self):
        """Each prompt's text, and the kind of its reason."""
        return [
            (one.text, event.reason.kind)
            for event in self.heard(events.Unsent)
            for one in event.prompts
        ]

    def until(self, condition, seconds=120):
        __tracebackhide__ = True
        assert self.clock.until(condition, seconds), (self.session.status, self.events)


def unsent():
    return [prompt.text for prompt in outbox.unsent()]
