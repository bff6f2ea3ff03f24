"""Undo never costs the user's own work."""

import errno
import os
import shutil
import time
from contextlib import suppress

import pytest

from lazy_llm.changes import store, worktree
from lazy_llm.service.review import AgentAtWork, NoChanges, Review
from tests.harness.trees import commit, numbered, picture

ODD = os.fsdecode(b'-:(top)\xff "n"\n\t*.txt')


class Killed(BaseException):
    pass


def test_everything_comes_back_exactly(tree):
    tree.write("secret", "key\n", 0o600)
    tree.write("run.sh", "true\n", 0o750)
    tree.write("opened", "x\n", 0o640)
    tree.write("crlf", b"\xef\xbb\xbfa\r\nb")
    for name in (ODD, "to-folder", "to-link", "to-file/inner", "linked/inner", "elsewhere/inner"):
        tree.write(name, b"\0\xff" + os.fsencode(name))
    (tree.root / "link").symlink_to("nowhere")
    (tree.root / "was-empty").mkdir()
    before = picture(tree.root)
    with tree.turn():
        for name in ("secret", ODD, "to-folder", "to-link", "link"):
            (tree.root / name).unlink()
        for name in ("to-file", "linked"):
            shutil.rmtree(tree.root / name)
        for name in ("to-folder/a", "to-file", "link", "crlf", "new/deep/a", "was-empty/a"):
            tree.write(name, "new\n")
        (tree.root / "to-link").symlink_to("crlf")
        (tree.root / "linked").symlink_to("elsewhere")
        (tree.root / "run.sh").chmod(0o644)
        (tree.root / "opened").chmod(0o666)
    after = picture(tree.root)
    assert ODD in tree.changed()
    assert tree.undo() == []
    assert picture(tree.root) == before
    assert (tree.root / "was-empty").is_dir()
    assert not (tree.root / "new").exists()
    assert tree.redo() == []
    assert picture(tree.root) == after
    with pytest.raises(NoChanges):
        tree.redo()


def test_saves_in_the_turn_and_later_edits_are_kept(tree):
    tree.write("a", numbered())
    tree.write("only-mine", "old\n")
    commit(tree.root)
    with tree.turn():
        tree.write("a", numbered(n1="agent"))
        tree.save("a", numbered(n1="agent", n5="saved"))
        tree.write("a", numbered(n1="agent", n5="saved", n10="agent"))
        tree.save("only-mine", "saved\n")
        tree.save("made-by-me", "saved\n")
    assert tree.changed() == {"a": "modified"}
    tree.write("a", numbered(n1="agent", n5="saved", n10="agent", n15="later"))
    assert tree.undo() == []
    assert tree.read("a") == numbered(n5="saved", n15="later")
    tree.write("a", numbered(n5="saved", n15="later", n20="last"))
    assert tree.redo() == []
    assert tree.read("a") == numbered(n1="agent", n5="saved", n10="agent", n15="later", n20="last")


def test_a_file_that_the_user_makes_and_the_turn_removes_comes_back(tree):
    with tree.turn():
        tree.save("mine", "saved\n")
        (tree.root / "mine").unlink()
    assert tree.changed() == {"mine": "deleted"}
    assert tree.undo() == []
    assert tree.read("mine") == "saved\n"


def test_a_folder_of_old_files_is_renamed_and_back(tree, monkeypatch):
    for name in "ab":
        tree.write(f"src/{name}", name)
    before, later = picture(tree.root), time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    with tree.turn():
        (tree.root / "src").rename(tree.root / "pkg")
    assert len(tree.changed()) == 4
    assert tree.undo() == []
    assert picture(tree.root) == before
    assert not (tree.root / "pkg").exists()


def test_a_turn_whose_editor_quit_is_seen_from_a_subfolder_and_not_passed_over(tree):
    with tree.turn():
        tree.write("sub/a", "older\n")
    tree.begin()
    tree.write("b", "the agent's, or later work\n")
    for link in store.home().glob("open/*"):
        link.unlink()
    with Review.of(tree.root / "sub") as review:
        assert [one["path"] for one in review.listing(None)["files"]] == ["b"]
    assert tree.undo() == ["b"]
    assert tree.read("sub/a") == "older\n"
    assert tree.undo("2") == []


def test_conflicts_and_unsaved_buffers_are_left_alone_and_named(tree):
    names = ["again", "binary", "free", "mixed", "reworked", "unsaved"]
    for name in names[1:]:
        tree.write(name, numbered())
    with tree.turn():
        for name in names:
            tree.write(name, numbered(n1="agent"))
        tree.save("mixed", numbered(n1="agent, and mine"))
    tree.write("again", numbered(n1="agent", n20="mine"))
    tree.write("binary", numbered(n1="agent", n20="\0"))
    tree.write("reworked", numbered(n1="mine"))
    alias = tree.root.with_name("alias")
    alias.symlink_to(tree.root)
    before = picture(tree.root)
    assert tree.undo(unsaved=[str(alias / "unsaved")]) == [n for n in names if n != "free"]
    assert picture(tree.root) == before | {"free": (before["free"][0], numbered().encode())}
    said = " ".join(one.text for one in tree.notices if one.kind == "changes.left")
    assert all(name in said for name in names if name != "free")
    assert "unsaved" not in tree.undo()
    assert tree.read("unsaved") == numbered()


def test_nothing_is_written_through_a_symlink_made_since(tree):
    tree.write("folder/a", "old\n")
    with tree.turn():
        shutil.rmtree(tree.root / "folder")
    (outside := tree.root.with_name("outside")).mkdir()
    (tree.root / "folder").symlink_to(outside)
    assert tree.undo() == ["folder/a"]
    assert list(outside.iterdir()) == []


def test_undo_goes_on_backwards_and_redo_forwards(tree):
    tree.write("a", "0\n")
    for number in (1, 2):
        with tree.turn():
            tree.write("a", f"{number}\n")
            tree.write(f"made-{number}", "x\n")
    tree.undo(paths=["made-2"])
    assert (tree.read("a"), (tree.root / "made-2").exists()) == ("2\n", False)
    seen = [(step(), tree.read("a"))[1] for step in (tree.undo, tree.undo)]
    with pytest.raises(NoChanges):
        tree.undo()
    seen += [(step(), tree.read("a"))[1] for step in (tree.redo, tree.redo)]
    assert seen == ["1\n", "0\n", "1\n", "2\n"]
    assert not (tree.root / "made-2").exists()


def test_it_is_refused_while_a_turn_runs(tree):
    with tree.turn():
        tree.write("a", "a\n")
    with tree.turn(), pytest.raises(AgentAtWork):
        tree.undo()
    assert tree.undo() == []


def test_a_file_that_changes_at_the_last_moment_is_left(tree, monkeypatch):
    tree.write("a", "old\n")
    with tree.turn():
        tree.write("a", "agent\n")
    monkeypatch.setattr(os, "fchmod", lambda *_: tree.write("a", "mine\n"))
    assert tree.undo() == ["a"]
    assert [path.read_text() for path in tree.root.iterdir()] == ["mine\n"]


@pytest.mark.parametrize("failure", [Killed(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("then", ["undo", "redo"])
def test_a_failure_at_any_write_leaves_each_file_whole(tree, monkeypatch, failure, then):
    tree.write("a", numbered())
    tree.write("b", "b\n")
    before = picture(tree.root)
    with tree.turn():
        tree.write("a", numbered(n1="agent"))
        (tree.root / "b").rename(tree.root / "c")
    after, fsync = picture(tree.root), os.fsync
    for count in range(4):  # the record, two files, the record
        left = [count]

        def failing(handle, left=left):
            left[0] -= 1
            if left[0] < 0:
                raise failure
            fsync(handle)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", failing)
            if isinstance(failure, Killed):  # nothing tidies up after a kill
                patch.setattr(worktree, "sweep", lambda *_: None)
            with pytest.raises(type(failure)):
                tree.undo()
        now = picture(tree.root)
        assert all(now.get(name) in (before.get(name), after.get(name)) for name in "abc")
        if then == "undo":
            assert tree.undo() == []
            assert picture(tree.root) == before
        with suppress(*([NoChanges] if count == 0 else [])):
            assert tree.redo() == []
        assert picture(tree.root) == after
