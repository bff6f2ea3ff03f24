import json
import sqlite3
from contextlib import closing

from lazy_llm.agents.opencode import database
from tests.conformance.profile import Profile

PROFILE = Profile(
    name="opencode",
    permission="Permission required",
    deny="\x1b",
    clear="/new",
    compact="/compact",
    exit="/exit",
    resume=("--continue",),
    skips={"test_a_send_waits_at_the_trust_dialog": "it has no trust dialog"},
)


def record(world, folder, scrub):
    """The three tables that the adapter reads: a line of column names, then a line for each row."""
    lines = []
    with closing(sqlite3.connect(f"{database.locate(world.env).as_uri()}?mode=ro", uri=True)) as connection:
        for table in database.TABLES:
            rows = connection.execute(f"SELECT * FROM {table} ORDER BY id")
            lines += [{table: [column[0] for column in rows.description]}, *rows]
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    (folder / "tables.jsonl").write_text(scrub(text), encoding="utf-8")
