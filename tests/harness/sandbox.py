"""A World for real agents: a network with only loopback, and the scripted model on it."""

import os
import shlex
import subprocess
import sys

from tests.harness.own import OWN
from tests.harness.trees import git
from tests.harness.world import ROOT, World

RIG = ROOT / "tests" / "rig"
AGENTS = ROOT / ".tools" / os.environ.get("LAZY_LLM_TEST_AGENTS", "agents") / "bin"
PORT = "8400"


def reply(name):
    return (RIG / "replies" / f"{name}.md").read_text(encoding="utf-8").rstrip("\n")


class Sandbox(World):
    def start_server(self):
        assert OWN or (AGENTS.parent / ".fetched").exists(), (
            "the pinned agents are missing: run make test-agents"
        )
        variables = [f"{name}={self.env[name]}" for name in ("LAZY_LLM_RUNTIME_DIR", "LC_ALL")]
        subprocess.run(["git", "init", "-q", self.project], env=self.env, check=True)
        # Without these, Aider writes its own as it starts, and two at once fail on git's lock.
        git(self.project, "config", "user.name", "test")
        git(self.project, "config", "user.email", "test@example.com")
        variables += [f"RIG_TOOLSET={OWN}/conformance/toolset.py"] if OWN else []
        sandbox = [RIG / "sandbox", self.home, f"{self.bin}:{AGENTS}"]
        subprocess.run(
            [*sandbox, "env", f"RIG_LOG={self.log}", *variables, *self.server_command()], check=True
        )
        self.env["PATH"] += f":{AGENTS}:/usr/bin:/bin"  # tmux gives a new pane its client's PATH
        model = self.tmux(
            "new-window", "-dP", "-F", "#{pane_id}", sys.executable, RIG / "model_server.py", PORT
        )
        self.until(lambda: "listening" in self.screen(model))

    def editor(self, **arguments):
        """Always in a pane: only what the tmux server starts is inside the sandbox."""
        return super().editor(**arguments | {"screen": True})

    def command(self, agent, *arguments):
        launcher = OWN / "conformance/launch.sh" if OWN else RIG / "agents" / f"{agent}.sh"
        return [str(launcher), PORT, *arguments]

    def typed_command(self, agent, *arguments):
        return shlex.join(self.command(agent, *arguments)) + "\r"
