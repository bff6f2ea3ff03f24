import json
import sqlite3
from contextlib import closing

from lazy_llm.agents.opencode import database
from tests.conformance.profile import (
    FAILING,
    MARKDOWN,
    Commands,
    Day,
    Profile,
    Settings,
    Shown,
)
from tests.rig.script import EDITED, NEW, OLD

REBOUND = """\ufeff{
  // Enter is a newline, and the theme is transparent.
  "theme": "lucent-orng",
  "mouse": false,
  "keybinds": {
    "leader": "ctrl+g",
    "input_newline": "return",
    "input_submit": "ctrl+return",
    "input_backspace": "ctrl+h",
    "session_interrupt": "<leader>i",
    "command_list": "<leader>p",
    "prompt.autocomplete.select": "ctrl+y",
  },
}
""".replace("\n", "\r\n")
AGENT = "shell esc interrupt ■■■■"
NAMED = {
    "theme": "system",
    "keybinds": {"input_newline": "return"},  # OpenCode moves these two to tui.json as it starts
    "default_agent": AGENT,
    "agent": {AGENT: {"mode": "primary", "permission": {"question": "allow"}}},
    "provider": {
        "rig": {
            "name": "My provider (work account)",
            "models": {"main": {"name": "Big 4.5 (latest) ┃"}},
        }
    },
}
TOGGLES = {
    "animations_enabled": False,
    "terminal_title_enabled": False,
    "scrollbar_visible": True,
    "timestamps": "show",
}

PROFILE = Profile(
    name="opencode",
    images="exact",
    permission="Permission required",
    deny="\x1b",
    clear="/new",
    compact="/compact",
    exit="/exit",
    resume=("--continue",),
    unattended=Settings(
        "shell", {".config/opencode/opencode.jsonc": '{"permission": {"bash": "allow"}}'}
    ),
    settings=(
        Settings("keys", {".config/opencode/tui.jsonc": REBOUND}),
        Settings(
            "decoration",
            {
                ".config/opencode/opencode.jsonc": json.dumps(NAMED),
                ".local/state/opencode/kv.json": json.dumps(TOGGLES),
            },
        ),
    ),
    modes=("plan",),
    model="main",
    steers=True,
    skips={"test_a_send_waits_at_the_trust_dialog": "it has no trust dialog"},
    day=Day(
        ["edit", {"filePath": EDITED, "oldString": OLD, "newString": NEW}],
        ["bash", {"command": FAILING, "description": "Look"}],
        ("/models", "Select model"),
        settings=("opencode.json", '{"permission": {"edit": "ask"}}'),
    ),
    commands=Commands(
        "/git/ship",
        "project",
        {".opencode/commands/git/ship.md": MARKDOWN},
        "Ship it to",
        ("/polish", ".config/opencode"),
        "/models",
    ),
    menu=Shown("/models", ("Select model",)),
)


def record(world, folder, scrub):
    """The three tables that the adapter reads: a line of column names, then a line for each row."""
    lines = []
    with closing(
        sqlite3.connect(f"{database.locate(world.env).as_uri()}?mode=ro", uri=True)
    ) as connection:
        for table in database.TABLES:
            rows = connection.execute(f"SELECT * FROM {table} ORDER BY id")
            lines += [{table: [column[0] for column in rows.description]}, *rows]
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    (folder / "tables.jsonl").write_text(scrub(text), encoding="utf-8")
