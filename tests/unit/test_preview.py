"""What an edit would do to the file on disk, and how that is shown."""

import difflib
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lazy_llm.questions import hunks, patches, preview, proposal
from lazy_llm.questions.request import FileEdit, Permission, Replacement, ShellCommand

SIGNS = {"context": " ", "removed": "-", "added": "+"}
TEXTS = st.lists(st.sampled_from(["a", "b", "", "-- c", "++ d", "@@"]), max_size=20).map("\n".join)


def swap(old, new, everywhere=False):
    return {"replacements": (Replacement(old, new, everywhere),)}


def edit(folder, before, **fields):
    if before is not None:
        (folder / "f").write_bytes(before)
    return FileEdit(str(folder / "f"), **fields)


def build(root, *edits, **fields):
    request = Permission("1", "Edit", "", edits=edits, **fields)
    return preview.build(request, root, None, list(map(proposal.work_out, edits)))


def rows(blocks):
    return [
        f"{block.first + at if block.first else ''}{SIGNS.get(block.kind, '')}{line}"
        for block in blocks
        for at, line in enumerate(block.lines)
    ]


def warnings(shown):
    return rows(block for block in shown.blocks if block.kind == "warning")


@pytest.mark.parametrize(
    ("before", "fields", "status", "after"),
    [
        (None, {"content": "a\n"}, "created", "a\n"),
        (None, swap("", "a"), "created", "a"),
        (None, {"patch": "+a\n+b\n"}, "created", "a\nb\n"),
        (b"a\n", {"content": "b\r\n"}, "overwritten", "b\r\n"),
        (b"a\n", {"deleted": True}, "deleted", ""),
        (b"a\n", {"moved_to": "/g"}, "moved", "a\n"),
        (b"a a", swap("a", "b", True), "changed", "b b"),
        (b"a", {"replacements": (Replacement("a", "b"), Replacement("b", "c"))}, "changed", "c"),
        (b"\xef\xbb\xbfa\r\nb\r\n", swap("a\nb", "c\nd"), "changed", "\ufeffc\r\nd\r\n"),
        (b"a\r\nb\r\n", swap("a\r\nb", "c"), "changed", "c\r\n"),
        (b"a\r\nb\n", swap("b", "c"), "changed", "a\r\nc\n"),
        (b"caf\xe9 a", swap(" a", " b"), "changed", "caf\udce9 b"),
        (b"a\r\nb\r\n", {"patch": "@@ -2 +2 @@\n-b\r\n+c\r\n"}, "changed", "a\r\nc\r\n"),
        (b"x\ny\nx\n", {"patch": "@@ -9 +9 @@\n-x\n+z\n"}, "changed", "x\ny\nz\n"),
        (b"x\n  y\nx\n", {"patch": "@@ y\n-x\n+z\n"}, "changed", "x\n  y\nz\n"),
        (b"x\ny\nx\n", {"patch": "@@\n-x\n+1\n@@\n-x\n+2\n"}, "changed", "1\ny\n2\n"),
        (b"x\nx\n", {"patch": "@@\n-x\n+z\n*** End of File\n"}, "changed", "x\nz\n"),
        (b"x\n\ny", {"patch": "*** Update File: f\n x\n\n-y\n*** End Patch"}, "changed", "x\n\n"),
        (b"x\n", {"patch": "--- f\n+++ f\n@@ ... @@\n-x\n+z\n"}, "changed", "z\n"),
        (b"x\n", {"patch": "@@\n+z"}, "changed", "x\nz\n"),
    ],
)
def test_the_result_is_worked_out(tmp_path, before, fields, status, after):
    one = proposal.work_out(edit(tmp_path, before, **fields))
    assert (one.status, one.after.raw) == (status, after)


@given(TEXTS, TEXTS, st.integers(0, 3))
def test_any_unified_diff_applies(before, after, context):
    lines = difflib.unified_diff(before.splitlines(True), after.splitlines(True), n=context)
    patch = "".join(line if line[-1] == "\n" else f"{line}\n\\ No newline\n" for line in lines)
    assert not patch or patches.apply(patch, before) == after


@given(TEXTS, TEXTS)
def test_the_blocks_hold_every_change_under_its_number(before, after):
    old, new = patches.split(before), patches.split(after)
    changed = {"removed": set(), "added": set(), "context": set()}
    for block in hunks.blocks(before, after, 1):
        for number, line in enumerate(block.lines if block.first else (), block.first or 0):
            assert (old if block.kind == "removed" else new)[number - 1] == line
            assert number not in changed[block.kind]
            changed[block.kind].add(number)
    assert [line for at, line in enumerate(old, 1) if at not in changed["removed"]] == [
        line for at, line in enumerate(new, 1) if at not in changed["added"]
    ]
    assert any(changed.values()) == (before != after)


@pytest.mark.parametrize(
    ("before", "fields"),
    [
        (None, swap("old", "mine")),
        (b"other", swap("old", "mine")),
        (b"old old", swap("old", "mine")),
        (b"old", swap("", "mine")),
        (b"old\n", {"patch": "@@\n-other\n+mine\n"}),
        (b"old\n", {"patch": "@@ nowhere\n-old\n+mine\n"}),
        (b"old\n", {"patch": "what is mine"}),
        (b"old\0", {"content": "mine"}),
        (b"x" * 2_000_000, {"content": "mine"}),
        (b"x" * 100_000, swap("x", "mine" * 100_000, True)),
        (os.mkfifo, {"content": "mine"}),
        (os.mkdir, {"content": "mine"}),
        (lambda path: path.symlink_to(path), {"content": "mine"}),
    ],
    ids=lambda _: "",
)
def test_where_it_cannot_be_the_agents_text_is_shown(tmp_path, before, fields):
    if callable(before):
        before = before(tmp_path / "f")
    shown = build(tmp_path, edit(tmp_path, before, **fields), amendable=True)
    assert "own text" in warnings(shown)[-1]
    assert "mine" in rows(shown.blocks)[-1]
    assert (shown.files[0].after, shown.files[0].amendable) == (None, False)


@pytest.mark.parametrize("name", ["a\0b", "a\ud800", "a\nb"])
def test_any_path_can_be_drawn(tmp_path, name):
    shown = build(tmp_path, FileEdit(f"{tmp_path}/{name}", content="\ud800", moved_to="/\0"))
    assert shown.files[0].name.isprintable()
    assert all(row.isprintable() for row in rows(shown.blocks))


def test_a_diff_is_minimal_with_numbers_context_and_changed_words(tmp_path):
    before = "".join(f"é line {number}\n" for number in range(1, 31))
    after = before.replace("é line 2\n", "é\tline 2\n").replace("é line 30\n", "é line 30")
    shown = build(tmp_path, edit(tmp_path, before.encode(), content=after))
    assert rows(shown.blocks) == [
        "f  overwritten  +2 -2",
        *("1 é line 1", "2-é line 2", "2+é→   line 2", "3 é line 3", "4 é line 4", "5 é line 5"),
        *("", "27 é line 27", "28 é line 28", "29 é line 29", "30-é line 30", "30+é line 30"),
        "\\ No newline at end of file",
    ]
    assert [block.words for block in shown.blocks if block.words] == [[(1, 2, 3)], [(1, 2, 8)]]


def test_a_diff_that_runs_out_of_time_is_still_whole(monkeypatch):
    monkeypatch.setattr(hunks, "SECONDS", -1)
    warning, *blocks = hunks.blocks("1\na\n2\nb\n", "1\nc\n2\nd\n", 1)
    assert warning.kind == "warning"
    assert rows(blocks) == ["1 1", "2-a", "3-2", "4-b", "2+c", "3+2", "4+d"]


def test_changes_all_over_a_long_file_stay_minimal(tmp_path, monkeypatch):
    monkeypatch.setattr(hunks, "SECONDS", 60)
    before = "".join(f"{number};\n" for number in range(5000)).encode()
    shown = build(tmp_path, edit(tmp_path, before, **swap("0;", "0,", True)))
    assert rows(shown.blocks)[0] == "f  changed  +500 -500"


def test_what_lines_do_not_show_is_said(tmp_path):
    text = "\n".join(
        rows(build(tmp_path, edit(tmp_path, b"\xef\xbb\xbfa\r\n", content="a\n")).blocks)
    )
    assert all(words in text for words in ("+0 -0", "CRLF to LF", "byte order mark"))
    shown = build(tmp_path, edit(tmp_path, b"\xe9\n", content="\u202e\xa0\r"), amendable=True)
    assert {"1-<e9>", "1+<202e><a0><0d>"} <= set(rows(shown.blocks))
    assert not shown.files[0].amendable
    command = ShellCommand("ls\r\nrm\U000e0041", str(tmp_path / "sub"))
    assert rows(build(tmp_path, command=command, notes=("why: \x1b",)).blocks) == [
        *("ls<0d>", "rm<e0041>", "", "Folder: sub", "why: <1b>")
    ]


def test_links_and_dots_do_not_hide_a_path_outside_the_project(tmp_path):
    root, secret = tmp_path / "project", tmp_path / "secret"
    root.mkdir()
    secret.write_text("old\n")
    (root / "link").symlink_to(secret)
    (root / "up").symlink_to(tmp_path)
    (tmp_path / "alias").symlink_to(root)
    for name in ("link", "up/secret", "../secret"):
        shown = build(root, FileEdit(f"{root}/{name}", content="new\n"))
        assert f"{secret} is outside" in warnings(shown)[0]
        assert "1-old" in rows(shown.blocks)
    assert "1-old" not in rows(build(root, FileEdit(f"{root}/link", deleted=True)).blocks)
    assert len(warnings(build(root, edit(root, b"a", moved_to=str(secret))))) == 2
    assert not warnings(build(tmp_path / "alias", edit(root, b"a", content="b")))


@pytest.mark.parametrize(
    ("before", "content", "lines", "amended"),
    [
        (b"a\n", "\ufeffb\r\n", ["c", "d"], "\ufeffc\r\nd\r\n"),
        (b"a\n", "b", ["c"], "c"),
        (b"a\n", "b", ["a"], "a\n"),
        (b"a\n", "b\n", [""], ""),
        (None, "", ["c"], "c\n"),
    ],
)
def test_the_users_version_keeps_the_proposals_form(tmp_path, before, content, lines, amended):
    assert proposal.work_out(edit(tmp_path, before, content=content)).amended(lines).raw == amended
