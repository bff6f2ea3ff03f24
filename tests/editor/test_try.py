"""What `make try` runs."""

import shlex
import sys

from tests.harness.world import ROOT, TOOLS


def test_the_first_screens_steps_work_in_a_project_that_then_goes(world):
    pane, scratch = world.shell(cwd=ROOT), world.root / "scratch"
    scratch.mkdir()
    argv = ["env", f"TMPDIR={scratch}", sys.executable, "-m", "scripts.try", TOOLS.parent.name]
    for keys, words in (
        (shlex.join([*argv, "demo"]) + "\r", ":LlmSend fix"),
        (":LlmSend fix\r", "Allow once"),
        (" llmy", "Changed 1 file"),
        (":Llm changes\r", "Before"),
    ):
        world.type(pane, keys)
        world.until(lambda words=words: words in world.screen(pane))
    (code,) = scratch.glob("*/shop/demo_cart.py")
    assert "* count" in code.read_text()
    world.type(pane, ":qa!\r")
    world.until(lambda: not list(scratch.glob("lazy-llm-try-*")))
