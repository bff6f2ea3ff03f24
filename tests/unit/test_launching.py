"""An adapter's arguments, where the user's command is Linux's `script`."""

import sys

import pytest

from lazy_llm.agents.registry import Spec
from lazy_llm.config import AgentOptions
from lazy_llm.session.launching import launch_for
from lazy_llm.system import script_command


@pytest.fixture(autouse=True)
def linux(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setenv("SHELL", "zsh")


@pytest.mark.parametrize(
    ("given", "launched"),
    [
        (["script", "-qc", "a 'b c'", "log"], ["script", "-qc", "a 'b c' 'x y'", "log"]),
        (["/bin/script", "log", "-ca"], ["/bin/script", "log", "-c", "a 'x y'"]),
        (["script", "--command=a", "-q"], ["script", "--command", "a 'x y'", "-q"]),
        (["script", "--command", "cd ~; a"], ["script", "--command", "zsh -c 'cd ~; a' 'x y'"]),
        (["script", "-c", "A=1 a"], ["script", "-c", "zsh -c 'A=1 a' 'x y'"]),
        (["script", "log", "--", "a", "-c"], ["script", "log", "--", "a", "-c", "x y"]),
        (["a", "-c", "b"], ["a", "-c", "b", "x y"]),
    ],
)
def test_an_argument_goes_inside(given, launched):
    command, wrap = script_command.unwrap(given)
    assert wrap([*command, "x y"]) == launched


def test_a_command_that_gains_nothing_is_run_as_written():
    command = ["script", "-qc", "cd ~; repl", "/dev/null"]
    assert launch_for(Spec("mine", AgentOptions(cmd=command)), True).argv == command
