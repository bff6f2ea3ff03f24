import json
import sqlite3
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from lazy_llm.agents.opencode import commands, database, display, pasting, requests
from lazy_llm.agents.opencode.adapter import OpenCode
from lazy_llm.agents.opencode.binding import Binding
from lazy_llm.agents.opencode.database import Database
from lazy_llm.agents.opencode.display import Kind, View
from lazy_llm.agents.opencode.manifest import PROCESS
from lazy_llm.agents.opencode.session import Call, Session
from lazy_llm.conversation.turns import NotUnderstood, Unrecorded
from lazy_llm.system.watcher import Watcher
from lazy_llm.terminals.base import Screen
from tests.harness.fixtures import FIXTURES, PROMPTS, screens
from tests.harness.sandbox import reply
from tests.harness.waiting import until

PROJECT = Path("/tmp/llm-recorded/project")
IDLE = View(Kind.BOX)


class Store:
    """The recorded tables, to which a test adds as OpenCode would."""

    def __init__(self, folder):
        self.env, self.clock = {"OPENCODE_DB": str(folder / "opencode.db")}, 0
        self.writer = sqlite3.connect(self.env["OPENCODE_DB"], isolation_level=None)
        self.writer.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
        for line in (
            (FIXTURES / "opencode" / "tables.jsonl").read_text(encoding="utf-8").split("\n")[:-1]
        ):
            if isinstance(row := json.loads(line), dict):
                ((table, columns),) = row.items()
                typed = (
                    f"{name} {'integer' if name.startswith('time_') else 'text'}"
                    for name in columns
                )
                self.writer.execute(f"CREATE TABLE {table} ({', '.join(typed)})")
            else:
                self.insert(table, **dict(zip(columns, row, strict=True)))
        self.database = Database(self.env)

    def insert(self, table, **row):
        self.writer.execute(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
            [*row.values()],
        )

    def session(self, name, *turns, title="Same"):
        self.insert(
            "session", id=name, title=title, directory=str(PROJECT), time_updated=self.clock
        )
        for prompt, response in turns:
            self.message(name, "user", text(prompt))
            self.message(name, "assistant", text(response))
        return Session(self.database, name)

    def message(self, session, role, *parts, **fields):
        self.clock += 1
        name, times = f"msg_{self.clock:06}", {"created": self.clock, "completed": self.clock}
        data = json.dumps({"role": role, "time": times, "finish": "stop"} | fields)
        self.insert("message", id=name, session_id=session, time_created=self.clock, data=data)
        for at, part in enumerate(parts):
            data = part if isinstance(part, str) else json.dumps(part, separators=(",", ":"))
            self.insert("part", id=f"{name}_{at}", message_id=name, data=data)


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


@pytest.fixture
def store(tmp_path):
    made = Store(tmp_path)
    yield made
    made.database.close()
    made.writer.close()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ready", (Kind.BOX, "", False, True)),
        ("replied", (Kind.BOX, "", False, False)),
        ("busy", (Kind.BOX, "", True, False)),
        ("draft", (Kind.BOX, "half a thought", False, False)),
        ("permission", (Kind.PERMISSION, "", False, False)),
        ("long-names", (Kind.BOX, "", False, True)),
        ("subagent", (Kind.SUBAGENT, "", False, False)),
        ("clear-box", (Kind.BOX, "", False, False)),  # under a transparent theme
        ("clear-rename", (Kind.OVERLAY, "", False, False)),
        ("sidebar", (Kind.BOX, "", False, False)),
        ("covered", (Kind.COVERED, "", False, False)),
    ],
)
def test_recorded_screens(name, expected):
    views = map(display.read, screens("opencode", name))
    assert {(view.kind, view.draft, view.busy, view.home) for view in views} == {expected}


def redrawn(screen, old, new):
    return Screen.of("\n".join(screen.lines).replace(old, new))


def test_screens_that_only_look_ready():
    for screen in screens("opencode", "replied"):
        rows = list(screen.lines)
        title = "  ┃  a prompt    Commands".ljust(max(map(len, rows)) - 8) + "esc"
        for row, kind in ((title, Kind.OVERLAY), ("     quit   esc", Kind.BOX)):
            rows[len(rows) // 4 + 1] = row
            assert display.read(replace(screen, lines=rows)).kind is kind
        assert display.read(redrawn(screen, "Build · main rig", "Shell")).kind is Kind.SHELL
        assert display.read(redrawn(screen, "┃", "|")).kind is Kind.UNKNOWN
    assert (
        display.read(Screen.of("  ┃\n  ┃  △ Permission required\n  ┃\nshell$ ")).kind
        is Kind.UNKNOWN
    )


@pytest.mark.parametrize("name", ["esc-interrupt", "■■■■", "[⋯]"])
def test_the_name_of_a_folder_is_no_spinner(name):
    for screen in screens("opencode", "replied"):
        assert not display.read(redrawn(screen, "llm-recorded", name)).busy


def test_a_transparent_box_needs_no_particular_hint():
    for screen in screens("opencode", "clear-box"):
        assert display.read(redrawn(screen, "commands", "")).kind is Kind.BOX


def test_completions_may_cover_a_prompt():
    rows = [
        "┃  a prompt",
        "┃ /new   New  ┃",
        "┃ /diff  Diff ┃",
        "┃",
        "┃  /new",
        "┃",
        "┃  Build · main",
        "╹▀▀▀▀",
    ]
    view = display.read(Screen.of("\n".join(rows)))
    assert (view.draft, view.menu) == ("/new", ("/new", "/diff"))


def test_the_home_screen_is_known_without_its_logo_and_placeholder():
    for screen in screens("opencode", "ready"):
        assert display.read(redrawn(redrawn(screen, "█", " "), "Ask anything", "A long draft")).home


def test_a_transparent_theme_draws_no_foot():
    for screen in screens("opencode", "draft"):
        assert display.read(redrawn(redrawn(screen, "╹", " "), "▀", " ")).draft == "half a thought"


@pytest.mark.parametrize(
    ("line", "interactive"),
    [
        ("opencode", True),
        ("node /usr/bin/opencode ../project -c", True),
        ("opencode.exe --agent run", True),
        ("opencode run hello", False),
        ("opencode --log-level INFO serve", False),
        ("opencode --version", False),
        ("vim opencode", False),
    ],
)
def test_only_the_interactive_program_is_an_agent(line, interactive):
    assert PROCESS(line.split()) is interactive


def test_the_recorded_database(store):
    newer, _older = OpenCode.archive(PROJECT, store.env)
    turns = list(newer.turns())
    assert [turn.prompt for turn in turns] == PROMPTS
    assert (turns[0].response, turns[-1].response) == (reply("markers"), reply("rich"))
    assert all(turn.done for turn in turns)
    assert list(OpenCode.archive(PROJECT / "other", store.env)) == []


def test_a_turn_runs_through_tools_and_compaction(store):
    session = store.session("s")
    store.message("s", "user", text("go"), text("a file's content", synthetic=True))
    store.message(
        "s", "assistant", {"type": "reasoning", "text": "hm"}, text("one"), finish="tool-calls"
    )
    assert not session.newest().done
    store.message("s", "user", {"type": "compaction"})
    store.message("s", "assistant", text("a summary"), summary=True)
    store.message("s", "user", text("Continue", synthetic=True))
    store.message("s", "assistant", text("two \ud800"))
    assert [(turn.prompt, turn.response, turn.done) for turn in session.turns()] == [
        ("go", "one\n\ntwo ?", True)
    ]


def exchanges(session):
    return [(turn.prompt, turn.response) for turn in session.turns()][::-1]


def test_an_answer_to_a_background_task_is_a_turn_of_its_own(store):
    session = store.session("s", ("go", "started"))
    store.message("s", "user", text("<task>done</task>", synthetic=True))
    assert session.newest().done
    store.message("s", "assistant", text("it is done"), finish="tool-calls")
    store.message("s", "user", text("<task>another</task>", synthetic=True))  # in mid-turn
    store.message("s", "assistant", text("both are"))
    store.message("s", "user", {"type": "compaction", "auto": False})
    store.message("s", "assistant", text("a summary"), summary=True)
    store.message("s", "user", text("<task>a third</task>", synthetic=True))
    store.message("s", "assistant", text("all are"))
    assert exchanges(session) == [
        ("go", "started"),
        ("", "it is done\n\nboth are"),
        ("", "all are"),
    ]


def test_shell_commands_and_notes_of_plugins_are_no_turns(store):
    session = store.session("s", ("go", "gone"))
    before = next(session.exchanges())
    store.message("s", "user", text("Pruned 3 tool calls", ignored=True))
    store.message("s", "user", text("The following tool was executed by the user", synthetic=True))
    store.message(
        "s", "assistant", {"type": "tool", "tool": "bash"}, finish=None, time={"created": 9}
    )
    assert list(session.exchanges()) == [before]


@pytest.mark.parametrize(("overflow", "again"), [(True, "big"), (True, "other"), (False, "big")])
def test_a_prompt_that_is_replayed_after_an_overflow_is_one_turn(store, overflow, again):
    session = store.session("s", ("first", "one"))
    store.message("s", "user", text("big"))
    store.message("s", "assistant", finish=None)
    store.message("s", "user", {"type": "compaction", "auto": True, "overflow": overflow})
    store.message("s", "assistant", text("a summary"), summary=True)
    store.message("s", "user", text(again))
    store.message("s", "assistant", text("two"))
    replayed = overflow and again == "big"
    assert exchanges(session)[1:] == (
        [("big", "two")] if replayed else [("big", ""), (again, "two")]
    )


def test_sessions_in_the_older_json_files_are_read(store, tmp_path):
    def write(name, record):
        path = tmp_path / "opencode/storage" / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"id": path.stem} | record))
        return path

    store.session("copied")
    write("session/p/copied", {"directory": str(PROJECT)})
    write("session/p/child", {"directory": str(PROJECT), "parentID": "old"})
    write("session/p/elsewhere", {"directory": "/other/project"})
    write("session/p/old", {"directory": str(PROJECT), "revert": {"messageID": "m2"}})
    for at, (role, words) in enumerate(
        [("user", "then"), ("assistant", "**so**"), ("user", "undone")]
    ):
        write(f"message/old/m{at}", {"role": role, "time": {"created": at, "completed": at}})
        write(f"part/m{at}/p", text(words))
    env = store.env | {"XDG_DATA_HOME": str(tmp_path)}
    *_, copied, old = OpenCode.archive(PROJECT, env)
    assert (copied.id, old.id, exchanges(old)) == ("copied", "old", [("then", "**so**")])
    write("session/p/cut", {}).write_text("{")
    with pytest.raises(NotUnderstood, match=r"cut\.json cannot be read"):
        list(OpenCode.archive(PROJECT, env))


def test_the_newest_turn_costs_no_read_of_the_oldest(store):
    session = store.session("s")
    store.message("s", "user", "not JSON")
    store.session("s", *((f"p{n}", f"r{n}") for n in range(300)))
    turns = session.turns()
    assert [next(turns).response for _ in range(300)] == [f"r{n}" for n in reversed(range(300))]


@pytest.mark.parametrize(
    ("role", "part"),
    [
        ("assistant", '{"type":"te'),
        ("assistant", {"type": "prose", "text": "x"}),
        ("model", text("x")),
        ("user", {}),
    ],
)
def test_an_unknown_format_is_reported(store, role, part):
    session = store.session("s", ("p", "r"))
    store.message("s", role, part)
    with pytest.raises(NotUnderstood, match="not known"):
        session.newest()


def test_a_file_that_is_missing_or_no_database(tmp_path):
    env = {"XDG_DATA_HOME": str(tmp_path), "OPENCODE_DB": "a?b.db"}
    assert list(OpenCode.archive(PROJECT, env)) == []
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "opencode").mkdir()
    database.locate(env).write_text("junk" * 100)
    with pytest.raises(NotUnderstood, match=r"opencode/a\?b\.db cannot be read"):
        OpenCode.archive(PROJECT, env)


@pytest.mark.parametrize("query", ["SELECT secret FROM credential", "DELETE FROM part"])
def test_only_three_tables_are_read_and_none_is_written(store, query):
    store.writer.execute("CREATE TABLE credential (secret)")
    with pytest.raises(NotUnderstood, match=r"prohibited|not authorized"):
        store.database.rows(query)


def test_reading_does_not_wake_the_watcher(store, tmp_path):
    session, woken, seen = store.session("s", ("p", "r")), [], threading.Event()
    session.newest()
    watcher = Watcher(lambda: None)
    watcher.on_any_event = lambda event: (
        seen.set() if event.src_path.endswith("end") else woken.append(event)
    )
    watcher.watch([tmp_path])
    try:
        assert {session.newest().response for _ in range(20)} == {"r"}
        (tmp_path / "end").touch()  # events come in order
        until(seen.is_set)
    finally:
        watcher.stop()
    assert [event for event in woken if not event.is_directory] == []


def shown(binding, rows, title="OC | Same", view=IDLE):
    binding.update(replace(view, above=tuple(rows)), title, PROJECT)
    return binding.conversation().id


def test_recorded_screens_find_their_own_session(store):
    newer, older = (session.id for session in OpenCode.archive(PROJECT, store.env))
    # The two sessions differ in one prompt and in how long turns took.
    for screen in screens("opencode", "draft"):
        view = display.read(screen)
        expected = older if max(map(len, screen.lines)) <= 50 else newer
        assert shown(Binding(store.database), view.above, screen.title, view) == expected


def test_the_binding_follows_the_screen_and_outlasts_scrolling(store):
    store.session("a", ("hello", "about apples"))
    store.session("b", ("hello", "about pears"))
    store.session(
        "c", ("hello", "about plums"), title="A title that is too long for the terminal's"
    )
    binding = Binding(store.database)
    with pytest.raises(NotUnderstood, match="fits several"):
        shown(binding, ["hello"])
    assert shown(binding, ["hello", "about apples"]) == "a"
    assert shown(binding, ["tool output"]) == "a"
    assert shown(binding, ["about pears"], view=replace(IDLE, busy=True)) == "a"
    assert shown(binding, ["about pears"]) == "b"
    assert shown(binding, [], "OC | A title that is too long for the term…") == "c"
    assert shown(binding, ["about apples"], "titles are off") == "a"
    assert shown(binding, [], "OpenCode", replace(IDLE, home=True)) == ""
    with pytest.raises(NotUnderstood, match="is not in"):
        shown(binding, ["on another machine"], "OC | Remote")


def test_a_subagent_in_view_leads_to_its_parent(store):
    store.session("parent", ("go", "gone"))
    store.insert("session", id="child", parent_id="parent", title="Help (@general subagent)")
    screen = screens("opencode", "subagent")[0]
    view = display.read(screen)
    assert shown(Binding(store.database), view.above, screen.title, view) == "parent"


def test_a_session_on_a_server_is_not_taken_for_its_namesake(store):
    store.session("here", ("hello", "about apples"))
    binding = Binding(store.database, "http://far:4096")
    with pytest.raises(Unrecorded, match="server at http://far:4096"):
        shown(binding, ["┃ hello", "about pears and plums"])
    assert shown(binding, ["┃ hello", "about apples"]) == "here"


def test_a_release_without_a_database_is_named(tmp_path):
    (tmp_path / "opencode/storage/session").mkdir(parents=True)
    with pytest.raises(Unrecorded, match="older release"):
        shown(Binding(Database({"XDG_DATA_HOME": str(tmp_path)})), ["hello"])


def test_a_permission_is_matched_to_one_call_or_to_none():
    ours = Call("1", "bash", {"command": "touch made-by-agent.txt"}, False)
    other = Call("2", "bash", {"command": "touch made-by-agent.txt; rm x"}, False)
    for view in map(display.read, screens("opencode", "permission")):
        assert requests.find(view, [other, ours]).detail == "touch made-by-agent.txt"
        assert requests.find(view, [other]) is None
        assert requests.find(replace(view, cut=True), [other, ours]) is None
        assert requests.find(view, [ours._replace(input={})]) is None


@pytest.mark.parametrize(
    ("prompt", "typed", "altered"),
    [
        ("/new", " /new", False),
        ("  x", "  x", False),
        ("see @a", "see @a ", False),
        (" :q ", " \\:q ", True),
    ],
)
def test_text_is_kept_from_acting(tmp_path, prompt, typed, altered):
    assert pasting.lead(prompt) + pasting.escape(prompt, tmp_path) == typed
    assert bool(pasting.caveat(prompt, tmp_path)) is altered


def test_commands_come_from_files_configs_and_skills(tmp_path):
    files = {
        "project/.git/HEAD": "",
        "project/.opencode/command/git/push.md": "Push $1",
        "project/opencode.jsonc": '{// why\n"command": {"url": {"template": "See http://x/*,]",},}}',
        "project/.claude/skills/tidy/SKILL.md": "---\ndescription: Tidies\n---",
        "xdg/opencode/commands/mine.md": "Mine",
        "xdg/opencode/opencode.json": "{broken",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)

    def own(**more):
        env = {"HOME": str(tmp_path / "home"), "XDG_CONFIG_HOME": str(tmp_path / "xdg"), **more}
        return {
            c.name: c.description
            for c in commands.find(tmp_path / "project", env)
            if c.source != "built-in"
        }

    assert own() == {
        "/git/push": "Push $1",
        "/url": "See http://x/*,]",
        "/tidy": "Tidies",
        "/mine": "Mine",
    }
    assert own(OPENCODE_DISABLE_PROJECT_CONFIG="1", OPENCODE_DISABLE_CLAUDE_CODE="true") == {
        "/mine": "Mine"
    }
