"""OpenCode's vitals, modes, text in progress and resuming."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from lazy_llm.agents.observation import Context, Observation, Vitals
from lazy_llm.agents.opencode import display, modes
from lazy_llm.agents.opencode.adapter import OpenCode
from lazy_llm.agents.opencode.binding import Binding
from lazy_llm.agents.opencode.legacy import FileSession
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError
from tests.harness.fixtures import screens
from tests.unit import test_opencode
from tests.unit.test_opencode import PROJECT, redrawn, shown, text

store = test_opencode.store

CONFIG = {
    "agent": {"Docs Writer": {"description": "Writes docs"}, "yolo": {"permission": "allow"}},
    "provider": {"rig": {}, "own": {"name": "My own provider (work account)"}},
}


@pytest.fixture
def adapter(store, tmp_path):
    env = store.env | {"HOME": str(tmp_path), "OPENCODE_CONFIG_CONTENT": json.dumps(CONFIG)}
    process = SimpleNamespace(argv=lambda: ["opencode"], cwd=lambda: PROJECT, started_at=lambda: 0)
    made = OpenCode(SimpleNamespace(env=env, process=process, terminal=None))
    yield made
    made.release()


def look(adapter, name):
    screen = screens("opencode", name)[0]
    return replace(adapter.observe(screen, Context(2e9)), screen=screen)


@pytest.mark.parametrize(
    ("name", "state", "why", "watched"),
    [
        ("ready", State.READY, Why.OTHER, False),
        ("replied", State.READY, Why.OTHER, False),
        ("diffs", State.WAITING, Why.VIEW, False),
        ("busy", State.BUSY, Why.OTHER, True),
        ("retry", State.BUSY, Why.OTHER, True),
        ("permission", State.WAITING, Why.PERMISSION, True),
    ],
)
def test_the_log_is_watched_only_while_a_turn_runs(adapter, name, state, why, watched):
    seen = look(adapter, name)
    assert (seen.state, seen.why, bool(seen.watch)) == (state, why, watched)


def test_the_box_names_the_mode_and_the_model_however_it_wraps(adapter):
    def named(name):
        told = (adapter.vitals(Observation(None, screen=one)) for one in screens("opencode", name))
        return {(one.mode, one.model) for one in told}

    assert named("ready") == {("build", "main")}
    assert named("auto") == {("docs-writer", "Big One")}
    assert named("long-names") == {("build", "Claude Sonnet 4.5 (latest, thinking) ┃ x")}
    assert named("permission") == {(None, None)}


def test_the_context_is_shown_or_else_worked_out_and_is_empty_after_new(adapter, store, tmp_path):
    catalogue = tmp_path / ".cache/opencode/models.json"
    catalogue.parent.mkdir(parents=True)
    catalogue.write_text(json.dumps({"p": {"models": {"m": {"limit": {"context": 1000}}}}}))
    store.session("s", title="Mine")
    store.message("s", "user", text("go"))
    used = {"input": 100, "output": 20, "reasoning": 5, "cache": {"read": 300, "write": 0}}
    store.message("s", "assistant", text("gone"), tokens=used, providerID="p", modelID="m")

    def measured(screen):
        adapter.observe(replace(screen, title="OC | Mine"), Context(2e9))
        told = adapter.vitals(Observation(None, screen=screen))
        return told.tokens, told.context

    wide, _, narrow, _ = screens("opencode", "auto")
    assert [measured(wide), measured(narrow)] == [(425, 12), (425, 43)]
    assert adapter.vitals(look(adapter, "ready")) == Vitals("build", "main", 0, 0)


def test_modes_are_the_primary_agents(tmp_path):
    files = {
        ".opencode/agents/team/review.md": "---\npermission:\n  edit: deny\n---\nReview",
        ".opencode/agent/helper.md": "---\nmode: subagent\n---\nHelp",
        ".opencode/agent/broken.md": "---\n: [\n---\n",
        "opencode.json": json.dumps({"agent": CONFIG["agent"] | {"build": {"disable": True}}}),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    found = modes.configured(tmp_path, {"HOME": str(tmp_path / "home")})
    ranks = {name: mode.rank for name, mode in found.items()}
    assert ranks == {"plan": 0, "docs-writer": 1, "broken": 1, "team/review": 0, "yolo": 2}
    assert found["docs-writer"].description == "Writes docs"


def test_the_agents_of_a_plugin_are_known_once_used(store, tmp_path):
    store.insert("session", id="s", agent="Deep Worker")
    env = {"HOME": str(tmp_path)}
    assert list(modes.find(PROJECT, env, store.database)) == ["build", "plan"]
    env["OPENCODE_CONFIG_CONTENT"] = '{"plugin": ["some"]}'
    assert list(modes.find(PROJECT, env, store.database)) == ["build", "plan", "deep-worker"]


def test_cycling_stops_at_the_mode_or_where_it_began():
    ring = [redrawn(screens("opencode", "draft")[0], "Build", name) for name in ("A", "B", "C")]
    terminal = SimpleNamespace(press=lambda key: ring.append(ring.pop(0)))

    def named(view):
        return modes.shown(view, {})

    def until(test):
        assert test(ring[0])
        return ring[0]

    modes.cycle_to("c", terminal, until, b"\t", named)
    assert named(display.read(ring[0])) == "c"
    with pytest.raises(LlmError, match="no agent d"):
        modes.cycle_to("d", terminal, until, b"\t", named)
    assert named(display.read(ring[0])) == "c"


def test_only_the_text_under_way_is_being_written(adapter):
    def writing(name):
        return [adapter.writing(Observation(None, screen=one)) for one in screens("opencode", name)]

    for words in writing("queued"):
        assert "\n1. Catch only TimeoutError.\n" in words
        assert words.endswith("\n    for attempt in ra")
    assert set(writing("busy") + writing("tools") + writing("replied")) == {""}
    for words in writing("retry"):
        assert words.startswith("Cannot connect to API")
        assert words.endswith("attempt #2]")


@pytest.mark.parametrize(
    ("command", "launched"),
    [
        ("opencode -c", "opencode -c"),
        ("opencode -c -m x --session new", "opencode -m x --session new"),
        ("env A=1 opencode -s old --session new", "env A=1 opencode --session new"),
        ("sh -c mine --continue --session new", "sh -c mine --session new"),
    ],
)
def test_nothing_overrules_the_session_that_is_resumed(command, launched):
    assert " ".join(OpenCode.launch(command.split(), True).argv) == launched


def test_titles_and_the_arguments_that_resume(store, tmp_path):
    named = store.session("a", title="Mine")
    unnamed = store.session("b", title="New session - 2026-01-02T03:04:05.678Z")
    old = FileSession(tmp_path, "c", {"title": "Old"})
    assert [one.title() for one in (named, unnamed, old)] == ["Mine", "", "Old"]
    assert OpenCode.resume_arguments(named) == ("--session", "a")
    with pytest.raises(LlmError, match="older OpenCode"):
        OpenCode.resume_arguments(old)


@pytest.mark.parametrize("title", ["OC | Same", "titles are off"])
def test_a_resumed_session_is_followed_until_the_screen_shows_another(store, title):
    store.session("a", ("hello", "about apples"))
    store.session("b", ("hello", "about apples"), ("more", "about pears"))
    binding = Binding(store.database, asked="a")
    assert shown(binding, [], title) == "a"
    assert shown(binding, ["about apples"], title) == "a"
    assert shown(binding, ["about pears"], title) == "b"
