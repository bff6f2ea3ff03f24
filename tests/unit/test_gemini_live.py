"""What Gemini CLI's screen says in mid-turn, and changing its mode."""

import json
from dataclasses import replace
from itertools import permutations

import pytest

from lazy_llm.agents.gemini import display, modes, status, writing
from lazy_llm.agents.gemini.keymap import Keymap
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError
from lazy_llm.terminals.base import Screen
from tests.harness.fixtures import FIXTURES

RULE = "─" * 40
INDICATORS = {
    "default": " Shift+Tab to accept edits",
    "auto_edit": " auto-accept edits Shift+Tab to plan",
    "plan": " plan Shift+Tab to manual",
    "yolo": " YOLO Ctrl+Y",
}


def observed(text):
    screen = Screen.of(text)
    return replace(display.read(screen), screen=screen)


def recorded(name):
    return observed((FIXTURES / "gemini" / f"{name}.txt").read_text(encoding="utf-8").rstrip())


@pytest.mark.parametrize(
    ("name", "mode", "model", "context"),
    [
        ("live/writing", "yolo", "Auto", 6),
        ("live/narrow-plan", "plan", "Auto", None),
        ("live/vim-idle", "default", "Auto", None),
        ("live/rebound-writing", "auto_edit", None, None),
        ("live/minimal-default", "default", None, None),
        ("live/minimal-auto", "auto_edit", None, None),
        ("live/menu-model", None, None, None),
        ("settings/minimal-busy", None, None, None),
        ("settings/menu-over-box", None, "Auto", None),
        ("settings/reader-busy", "yolo", None, None),
    ],
)
def test_vitals(name, mode, model, context):
    vitals = status.read(recorded(name))
    assert (vitals.mode, vitals.model, vitals.context) == (mode, model, context)


@pytest.mark.parametrize("name", ["writing", "hint", "vim-writing", "rebound-writing"])
def test_the_reply_is_read_without_what_stands_around_it(name):
    text = writing.read(recorded(f"live/{name}").screen)
    expected = "First paragraph here. - item one - item two 1 x = 1 " + "More words follow. " * 4
    assert text.split() == [*expected.split(), "More", "words"]


def test_a_reply_whose_start_has_scrolled_away_is_read_too():
    _, rest = recorded("live/writing").screen.text.split("item two\n")
    assert writing.read(Screen.of(rest)).startswith(" 1 x = 1\n\nMore words")


def test_nothing_is_being_written_while_a_tool_runs():
    assert writing.read(recorded("live/tool").screen) == ""


@pytest.mark.parametrize("name", ["model", "settings", "theme", "rewind", "resume", "hooks"])
def test_a_menu_is_a_dialog(name):
    seen = recorded(f"live/menu-{name}")
    assert (seen.state, seen.why) == (State.WAITING, Why.DIALOG)


def test_a_frame_that_a_command_printed_is_none():
    assert recorded("live/menu-stats").state is State.READY


class Agent:
    """A terminal and a console, whose keys change the mode as the real one's do."""

    label = "its pane"

    def __init__(self, mode, busy=False, plans=True):
        self.modes, self.busy, self.plans = [mode], busy, plans

    def press(self, key):
        after_edits = "plan" if self.plans and not self.busy else "default"
        cycle = {"auto_edit": after_edits, "plan": "default"}.get(self.modes[-1], "auto_edit")
        toggle = "default" if self.modes[-1] == "yolo" else "yolo"
        self.modes.append({b"\x1b[Z": cycle, b"\x19": toggle}[key])

    def look(self):
        activity = " ⠹ Thinking... (esc to cancel, 1s)" * self.busy
        return observed("\n".join([activity, RULE, INDICATORS[self.modes[-1]], " > a draft"]))

    def until_seen(self, test):
        assert test(self.look())
        return self.look()

    def switch(self, goal, home):
        modes.Switcher(self, Keymap(home), self).switch(goal, self.look())


@pytest.mark.parametrize("busy", [False, True])
@pytest.mark.parametrize(("start", "goal"), list(permutations(INDICATORS, 2)))
def test_a_route_names_every_mode_on_the_way(tmp_path, start, goal, busy):
    agent, route = Agent(start, busy), modes.route(start, goal)
    if route is None and busy:
        with pytest.raises(LlmError, match="between turns"):
            agent.switch(goal, tmp_path)
        assert agent.modes == [start]
        return
    agent.switch(goal, tmp_path)
    assert agent.modes[-1] == goal
    assert route is None or set(agent.modes[1:-1]) <= set(route)


def test_a_mode_that_never_comes_leaves_it_where_it_was(tmp_path):
    agent = Agent("auto_edit", plans=False)
    with pytest.raises(LlmError, match="does not offer plan"):
        agent.switch("plan", tmp_path)
    assert agent.modes[-1] == "auto_edit"


def test_rebound_keys_are_pressed(tmp_path):
    bindings = [
        {"command": "-app.cycleApprovalMode", "key": "shift+tab"},
        {"command": "app.cycleApprovalMode", "key": "alt+p"},
        {"command": "-app.toggleYolo", "key": "ctrl+y"},
    ]
    (tmp_path / ".gemini").mkdir()
    (tmp_path / ".gemini" / "keybindings.json").write_text(json.dumps(bindings))
    assert Keymap(tmp_path).cycle() == b"\x1b[112;3u"
    with pytest.raises(LlmError, match="toggleYolo"):
        Keymap(tmp_path).yolo()


def test_settings_take_modes_away():
    barred = {"general.plan.enabled": False, "security.disableYoloMode": True}
    assert [mode.name for mode in modes.offered(barred.get)] == ["default", "auto_edit"]
