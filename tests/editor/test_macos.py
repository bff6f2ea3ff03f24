"""The main job with a host that takes itself to be on macOS: see tests/harness/macos.py."""

import shlex
import sys

import pytest

from tests.editor.test_relays import DEMO, SCRIPT, nested_shell, run, script
from tests.harness.world import ROOT

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not SCRIPT, reason="the simulation is built on Linux"
)


def test_an_agent_behind_a_relay_lives_through_a_clock_step_and_is_seen_to_exit(world, backend):
    clock = world.root / "clock"
    clock.touch()
    pretend = shlex.join([sys.executable, "-I", str(ROOT / "tests/harness/macos.py"), str(clock)])
    python = world.script("mac-python", f'exec {pretend} "$@"')
    editor = world.editor(options={"agent": "demo", "backend": backend, "python": python})
    label = editor.shell(backend)
    nested_shell(editor, label, script)
    run(editor, label, DEMO, "demo>")
    editor.ask("one")
    clock.write_text("5")
    assert "Demo reply 2" in editor.ask("two")
    assert editor.terminal() == label
    assert "CLOSED" not in editor.states()
    editor.agent_type("\x1a", label)
    editor.wait_state("WAITING")
    editor.agent_type("kill -9 %1\r", label)
    editor.wait_state("CLOSED")
