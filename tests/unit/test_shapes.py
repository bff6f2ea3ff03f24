"""Checked fields, through the options and a pane's file."""

import json

import pytest

from lazy_llm import config
from lazy_llm.agents.registry import Spec
from lazy_llm.config import AgentOptions, BadOption, Config, Keys
from lazy_llm.conversation.cache import Entry, PaneFile
from lazy_llm.system import storage


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"agent": 3}, "agent: must be a string"),
        ({"backend": "screen"}, "backend: choose from auto, tmux, terminal"),
        ({"stale_after": 0}, "stale_after: must be greater than 0"),
        ({"stale_after": True}, "stale_after: must be a number"),
        ({"split": "left"}, "split: must be a table"),
        ({"agents": {"a": {"cmd": "run"}}}, "agents.a.cmd: must be a list"),
        ({"agents": {"a": {"cmd": []}}}, "agents.a.cmd: must not be empty"),
        ({"agents": {"a": {"cmd": ["run", 1]}}}, "agents.a.cmd[2]: must be a string"),
        ({"agents": {"a": {"keys": {"submit": ""}}}}, "agents.a.keys.submit: must not be empty"),
    ],
)
def test_a_bad_option_is_named(options, problem):
    with pytest.raises(BadOption) as refusal:
        config.parse(options)
    assert str(refusal.value) == f"option {problem}"


def test_a_constructor_checks_and_converts():
    mine = Config(agents={"mine": {"ready": ("? for help",), "keys": {"submit": "<C-s>"}}})
    assert mine.agents["mine"] == AgentOptions(ready=["\\? for help"], keys=Keys(submit="<C-s>"))
    assert Config().agents is not Config().agents
    assert mine.model_copy(update={"agent": "mine"}).agent == "mine"
    assert mine.agent is None


def test_a_tag_holds_all_options_but_the_command():
    options = AgentOptions(cmd=["secret"], busy=["wait"], keys=Keys(interrupt="<C-c>"))
    assert Spec.from_tag(Spec("mine", options).tag()).options == options.model_copy({"cmd": None})


def test_a_file_comes_back_the_same_or_is_set_aside(tmp_path):
    path = tmp_path / "pane.json"
    entry = Entry(id=1, timestamp="then", prompt="café", prompt_lines=(1, 2))
    storage.write(path, file := PaneFile(target_pane="%1", conversations=[entry]))
    assert storage.read(path, PaneFile) == file
    path.write_text(json.dumps(file.model_dump() | {"conversations": [{"id": 1}]}))
    assert storage.read(path, PaneFile) is None
    assert len(list(tmp_path.glob("pane.json.corrupt-*"))) == 1
