import shlex

import pytest

from tests.harness.commands import Shell


@pytest.fixture
def shell(world):
    return Shell(world)


@pytest.fixture
def repl(world):
    """The pane of a scripted program that was started by hand, and that no adapter knows."""
    pane = world.shell(beside=world.panes()[0])
    world.type(pane, shlex.join(world.repl()["cmd"]) + "\r")
    world.until(lambda: world.screen(pane).endswith("\n>"))
    return pane
