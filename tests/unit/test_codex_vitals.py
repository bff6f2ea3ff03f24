"""Codex's menus, the text that it is writing, its vitals, and its names for resuming."""

import json

import pytest

from lazy_llm.agents.codex import display, writing
from lazy_llm.agents.codex.adapter import Codex
from lazy_llm.agents.codex.settings import Settings
from lazy_llm.agents.codex.vitals import Gauge
from lazy_llm.agents.observation import Vitals
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError
from lazy_llm.terminals.base import Screen
from tests.harness.fixtures import FIXTURES, screens
from tests.unit.test_codex import BANNER, BOX, ONE, TWO, event, read, task, write
from tests.unit.test_codex_steps import SCRIPTS

ROWS = json.loads((FIXTURES / "codex" / "screens.json").read_text(encoding="utf-8"))
SCREENS = {name: Screen.of("\n".join(rows)) for name, rows in ROWS.items()}
MENUS = "config narrow-diff floating narrow-floating agents status plugins model resume presets"


@pytest.mark.parametrize("name", [*MENUS.split(), "diff"])
def test_a_menu_holds_prompts(name):
    seen = display.read(SCREENS[name])
    assert (seen.state, seen.why) == (State.WAITING, Why.VIEW if name == "diff" else Why.DIALOG)
    assert writing.read(SCREENS[name]) == ""


def test_a_response_that_quotes_a_floating_menu_is_none():
    quoted = "› hi\n\n• It shows:\n  › 1. Yes\n\n  enter select · esc back"
    assert display.read(Screen.of(quoted + BOX)).state is State.READY


def test_only_the_models_text_is_being_written():
    assert writing.read(SCREENS["writing"]) == "I will use"
    tall = writing.read(SCREENS["writing-tall"])
    assert tall.startswith("Some bold text")
    assert tall.endswith("\n\nMore words here\ntail text. tail text. tail")
    assert writing.read(SCREENS["steered"]) == ""
    for screen in screens("codex", "permission"):
        assert writing.read(screen) == ""


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ("• Half\n• Queued follow-up inputs\n  ↳ later", "Half"),
        ("• Half\n  1 background terminal running · /ps to view", "Half"),
        ("• Done.\n\nWorking (3s • esc to interrupt)\n  └ Tip: try this", ""),
        ("• Done.\n\n• Working (3s • esc to…", ""),
        ("• Done.\n\n› next\n  of two lines", ""),
    ],
)
def test_what_follows_the_text_is_left_out(rows, text):
    assert writing.read(Screen.of(f"› hi\n\n{rows}{BOX}")) == text


def test_each_recorded_setting_is_a_mode(tmp_path):
    records = map(json.loads, SCRIPTS.read_text(encoding="utf-8").splitlines())
    gauge, found = Gauge(), []
    applied = [record for record in records if "thread_settings" in record["payload"]]
    for at in range(5):
        found.append(gauge.of_record(read(write(tmp_path, ONE, applied[: at + 1]))))
    assert [one.mode for one in found] == ["default", "plan", "read-only", "auto", "full-access"]
    assert {one.model for one in found} == {"gpt-6.3-astra"}


def test_the_context_is_that_of_the_last_request(tmp_path):
    def usage(tokens):
        info = {"last_token_usage": {"total_tokens": tokens}, "model_context_window": 2000}
        return event("token_count", info=info)

    path = write(tmp_path, ONE, task("go", usage(100), usage(500), event("token_count", info=None)))
    assert Gauge().of_record(read(path)) == Vitals(tokens=500, context=25)


@pytest.mark.parametrize(
    ("arguments", "text", "mode", "model"),
    [
        ("", BOX, "default", "gpt"),
        ("-s read-only -m own", BOX, "read-only", "own"),
        ("--yolo", BOX + "    Plan mode", "plan", "gpt"),
        ("--yolo -c tui.status_line=[]", BOX, "full-access", None),
        ("--approve-for-me", f"\n• Model changed to new high{BOX}", "auto", "new"),
        ("--yolo", f"\n• Permission selection requested: Read\nOnly{BOX}", "read-only", "gpt"),
        ("", f"  permissions: YOLO mode{BOX}", "full-access", "gpt"),
        ("-c default_permissions=mine", BOX, None, "gpt"),
    ],
)
def test_before_a_prompt_its_screen_and_settings_tell(tmp_path, arguments, text, mode, model):
    settings = Settings(tmp_path, ["codex", *arguments.split()])
    assert Gauge().of_screen(Screen.of(BANNER + text), settings) == Vitals(mode, model, 0, 0)


def test_a_past_conversation_has_its_latest_name_and_can_be_resumed(tmp_path):
    write(tmp_path, ONE, task("go", "a"), cwd=str(tmp_path))
    path = write(tmp_path, TWO, task("go", "b"), cwd=str(tmp_path))
    (tmp_path / "archived_sessions").mkdir()
    path.rename(tmp_path / "archived_sessions" / path.name)
    names = (json.dumps({"id": ONE, "thread_name": name}) + "\n" for name in ("Its", "Mine"))
    (tmp_path / "session_index.jsonl").write_text("".join(names))
    found = {one.id: one for one in Codex.archive(tmp_path, {"CODEX_HOME": str(tmp_path)})}
    assert (found[ONE].title(), found[TWO].title()) == ("Mine", "")
    assert Codex.resume_arguments(found[ONE]) == ("resume", ONE)
    with pytest.raises(LlmError, match=f"unarchive {TWO}"):
        Codex.resume_arguments(found[TWO])
