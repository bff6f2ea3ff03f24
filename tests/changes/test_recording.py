"""What a turn is found to have changed."""

import os
import shutil
import time

import pytest

from lazy_llm.changes import cleaning, project, recording, snapshot, store
from lazy_llm.changes.baseline import Account
from lazy_llm.changes.project import Off, Project, root_of
from lazy_llm.changes.records import Doubt
from lazy_llm.service.review import NoChanges
from lazy_llm.system.storage import NewerFormat
from tests.harness.trees import commit, git, numbered, picture
from tests.harness.waiting import until

BIG = bytes(10_000_001)


def stamps(folder):
    return {path: path.lstat().st_ctime_ns for path in [folder, *folder.rglob("*")]}


def blobs(tree):
    return len(list(tree.store.folder.glob("objects/??/*")))


def file_time(tree):
    """A time that earlier writes lie before, and later ones do not, on the file system's clock."""
    probe, now = tree.root.with_name("probe"), time.time()
    until(lambda: probe.write_text("x") and probe.stat().st_ctime > now, lambda: "time stands")
    return now


@pytest.mark.parametrize("repository", [True, False])
def test_counts_and_a_patch_that_applies(tree, repository):
    tree.write("a.txt", numbered())
    tree.write("gone.txt", "one\ntwo\n")
    tree.write("same.txt", "same\n")
    if repository:
        commit(tree.root)
    copy = shutil.copytree(tree.root, tree.root.with_name("copy"))
    with tree.turn():
        tree.write("a.txt", numbered(n3="x\ny"))
        tree.write("new/é b.bin", b"\0\1")
        tree.write("same.txt", "same\n")
        (tree.root / "gone.txt").unlink()
    assert [tuple(one.values())[:5] for one in tree.listing()["files"]] == [
        ("a.txt", "modified", 2, 1, False),
        ("gone.txt", "deleted", 0, 2, False),
        ("new/é b.bin", "added", 0, 0, True),
    ]
    assert tree.listing()["notes"] == []
    git(copy, "apply", given=tree.patch())
    assert picture(copy) == picture(tree.root)
    with tree.turn():
        pass
    assert tree.record is None


def test_the_repository_is_only_read_and_runs_nothing(tree):
    tree.write(".gitattributes", "*.txt text eol=crlf filter=loud ident\n")
    tree.write("a.txt", b"$Id: mine $\r\nmixed\n")
    tree.write("b.py", "b\n")
    commit(tree.root)
    git(tree.root, "gc", "-q")
    ran = tree.root.with_name("ran")
    tree.write(".git/hooks/post-index-change", f"#!/bin/sh\n: > {ran}\n", 0o755)
    for name in ("filter.loud.clean", "filter.loud.smudge", "core.fsmonitor"):
        git(tree.root, "config", name, f": > {ran}; cat")
    before, untouched = picture(tree.root), stamps(tree.root / ".git")
    file_time(tree)
    with tree.turn():
        tree.write("a.txt", "b\n")
        tree.write("b.py", "c\n")
    assert tree.undo() == []
    assert picture(tree.root) == before
    assert stamps(tree.root / ".git") == untouched
    assert not ran.exists()


def test_the_store_holds_what_changed_and_outlives_the_repository(tree):
    for number in range(300):
        tree.write(f"src/{number}", f"file {number}\n")
    commit(tree.root)
    with tree.turn():
        tree.write("src/7", "changed\n")
        commit(tree.root)
    assert blobs(tree) == 2
    assert tree.record.committed
    shutil.rmtree(tree.root / ".git")
    assert tree.undo() == []
    assert tree.read("src/7") == "file 7\n"


def test_a_borrowed_blob_that_gc_drops_is_stored_or_said_to_be_lost(tree):
    commit(tree.root)
    for name in "ab":
        tree.write(name, f"{name} was staged\n")
    git(tree.root, "add", "-A")
    with tree.turn():
        git(tree.root, "rm", "-qf", "a")
        git(tree.root, "rm", "-q", "--cached", "b")
        git(tree.root, "gc", "-q", "--prune=now")
    assert (tree.record.changes, tree.record.uncovered) == ([], ["a"])
    with tree.turn():
        tree.write("b", "changed\n")
    assert tree.undo() == []
    assert tree.read("b") == "b was staged\n"


def test_what_is_not_covered_is_named_and_never_removed(tree):
    tree.write(".gitignore", "data/\n*.log\n.env\n")
    for name in ("data/old", "data/edited", ".env", "kept.log", "private", "personal"):
        tree.write(name, f"my {name}\n")
    tree.write("shrinks", BIG)
    tree.write("grows", "small\n")
    git(tree.root, "init", "-q")
    git(tree.root, "add", "-f", "kept.log")
    tree.write(".git/info/exclude", "private\n")
    tree.write("../home/.config/git/ignore", "personal\n")
    file_time(tree)
    with tree.turn(edited=[tree.root / "other.log"]):
        tree.write(".gitignore", "*.log\n")
        for name in ("data/edited", "kept.log", "other.log", "private", "personal", "shrinks"):
            tree.write(name, "the agent's\n")
        tree.write("grows", BIG)
        os.utime(tree.root / ".env", (0, 0))
        (tree.root / ".env").rename(tree.root / "moved")
    assert tree.changed() == {".gitignore": "modified", "kept.log": "modified", "moved": "added"}
    assert tree.record.uncovered == ["data/edited", "grows", "other.log", "shrinks"]
    names = picture(tree.root).keys()
    assert tree.undo() == ["moved"]
    assert picture(tree.root).keys() == names


def test_a_file_is_dropped_once_it_is_ignored(tree):
    tree.write("build/out", "1\n")
    with tree.turn():
        tree.write(".gitignore", "build\n")
    with tree.turn():
        tree.write("build/out", "2\n")
    assert tree.record is None


def test_repositories_inside_the_project_are_covered(tree):
    tree.write("inner/a", "a\n")
    tree.write("inner/.gitignore", "out\n")
    commit(tree.root / "inner")
    commit(tree.root)
    before = picture(tree.root)
    with tree.turn():
        for name in ("inner/a", "inner/deep/b", "inner/out", "clone/c"):
            tree.write(name, "new\n")
        commit(tree.root / "clone")
    assert tree.changed() == {"clone/c": "added", "inner/a": "modified", "inner/deep/b": "added"}
    assert tree.undo() == []
    (tree.root / "inner/out").unlink()
    assert picture(tree.root) == before


def test_agents_and_editors_own_files_and_our_state_are_left_out(tree, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tree.root / "st[a]te"))
    tree.store = store.Store(Project(tree.root, [".agent.*"]))
    with tree.turn(history=[tree.root / "chat.md"]):
        for name in (".agent.history", "chat.md", ".a.swp", "a~", "a"):
            tree.write(name, "new\n")
    assert tree.changed() == {"a": "added"}


def test_a_late_snapshot_says_so_and_undoes_only_what_is_certain(tree):
    for name in ("early", "mine", "later"):
        tree.write(name, "old\n")
    with tree.turn():
        pass
    tree.write("mine", "changed by hand\n")
    started = file_time(tree)
    tree.write("early", "the agent's\n")
    turn = tree.begin(started=started)
    tree.write("later", "the agent's\n")
    record = turn.finish(Account())
    assert record.late
    assert {one.path: one.doubt for one in record.changes} == {"early": Doubt.LATE, "later": None}
    assert tree.undo() == ["early"]
    assert tree.read("later") == "old\n"


def test_a_snapshot_from_while_the_user_typed_covers_a_quick_edit(tree):
    tree.write("a", numbered())
    with tree.turn():
        tree.write("b", "b\n")
    watching = recording.Recording(tree.store, "agent", "agent", time.time())
    assert tree.undo() == []  # it is no turn yet
    tree.save("a", numbered(n1="saved"))
    tree.write("by-hand", "mine\n")
    started = file_time(tree)
    tree.write("a", numbered(n1="saved", n9="the agent's"))
    watching.start(started)
    assert not watching.finish(Account()).late
    assert tree.changed() == {"a": "modified"}
    assert tree.undo() == []
    assert tree.read("a") == numbered(n1="saved")


def test_a_turn_that_came_to_nothing_does_not_date_the_next(tree):
    drafted = recording.Recording(tree.store, "agent", "agent", time.time())
    tree.begin(started=time.time() - 60)
    for link in store.home().glob("open/*.agent"):  # as when that sender has gone
        link.unlink()
    tree.write("by-hand", "mine\n")
    drafted.start(file_time(tree))
    tree.write("a", "a\n")
    drafted.finish(Account())
    assert tree.changed() == {"a": "added"}


def test_a_first_snapshot_in_mid_turn_is_late(tree):
    started = file_time(tree)
    tree.write("early", "the agent's\n")
    record = tree.begin(started=started).finish(Account())
    assert (record.late, record.changes) == (True, [])


def test_overlapping_turns_name_each_other_and_two_editors_make_one_record(tree):
    first, again = tree.begin("one"), tree.begin("one")
    with tree.turn("two"):
        tree.write("a", "a\n")
    assert tree.record.overlapped == ["one"]
    record = first.finish(Account())
    assert record.overlapped == ["two"]
    assert again.finish(Account()) == record
    assert len(list(tree.store.records())) == 2


def test_a_range_leaves_out_what_changed_between_its_turns(tree):
    tree.write("a", numbered())
    with tree.turn():
        tree.write("a", numbered(n1="first"))
        tree.write("passing", "x\n")
    tree.write("a", numbered(n1="first", n10="mine"))
    with tree.turn():
        tree.write("a", numbered(n1="first", n10="mine", n20="second"))
        (tree.root / "passing").unlink()
    assert tree.changed("1:2") == {"a": "modified"}
    added = [line for line in tree.patch("1:2").split(b"\n")[4:] if line.startswith(b"+")]
    assert added == [b"+first", b"+second"]
    with pytest.raises(NoChanges, match="2 turns"):
        tree.listing("3")


def test_where_it_is_off(tree, monkeypatch):
    home = tree.root.with_name("home")
    commit(home)
    (home / "work").mkdir()
    assert root_of(home / "work") == home / "work"
    for folder in (home, home.parent):
        with pytest.raises(Off):
            Project(folder).check()
    monkeypatch.setattr(project, "MAX_LOOSE_FILES", 2)
    for name in "abc":
        tree.write(name, "")
    with pytest.raises(Off):
        tree.begin()
    assert list(store.home().glob("open/*")) == []
    commit(tree.root)
    with store.Store(Project(tree.root)).locked():
        assert snapshot.take(store.Store(Project(tree.root)))


def test_old_records_go_with_their_contents(tree):
    for number in range(3):
        with tree.turn():
            tree.write("a", f"{number}\n")
    *_, oldest = tree.store.records()
    for record in list(tree.store.records())[1:]:
        record.ended -= 1000
        tree.store.save(record)
    assert cleaning.clean(500) == 2
    assert blobs(tree) == 2
    assert tree.store.record(oldest.id) is None
    assert tree.undo() == []
    assert tree.read("a") == "1\n"
    with tree.turn():
        assert cleaning.clean(0) == 1
        tree.write("a", "in a turn\n")
    assert tree.undo() == []
    assert cleaning.clean(0) == 1
    assert list(store.home().glob("projects/*")) == []


def test_a_newer_store_is_left_alone(tree):
    with tree.turn():
        tree.write("a", "a\n")
    (tree.store.folder / "place.json").write_text('{"version": 2}')
    untouched = stamps(tree.store.folder)
    assert cleaning.clean(0) == 0
    with pytest.raises(NewerFormat):
        tree.begin()
    assert stamps(tree.store.folder) == untouched
