"""llm-state changes, undo and redo, and turns that the shell and editors follow together."""

import json

from tests.harness.trees import commit, git, picture


def send(shell, repl, line):
    shell.ok("llm-send", "-t", repl, "--wait", text=f"run {line}")


def test_a_turn_is_printed_undone_and_redone(world, shell, repl):
    assert "on record" in shell.fails("llm-state", "changes")
    (world.project / "sub").mkdir()
    (world.project / "a.txt").write_bytes(b"caf\xe9\n")
    commit(world.project)
    before = picture(world.project)
    send(shell, repl, "echo two >> a.txt; echo new > sub/b.txt")
    after = picture(world.project)

    listing = json.loads(shell.ok("llm-state", "changes", "--json", cwd=world.project / "sub"))
    assert [(one["path"], one["status"], one["added"]) for one in listing["files"]] == [
        ("a.txt", "modified", 1),
        ("sub/b.txt", "added", 1),
    ]
    with open(world.root / "patch", "wb") as patch:
        assert shell.finish(shell.start("llm-state", "changes", "1", stdout=patch))[0] == 0
    assert "sub/b.txt" in shell.ok("llm-state", "undo")
    assert picture(world.project) == before
    git(world.project, "apply", "--check", world.root / "patch")
    assert "already" in shell.fails("llm-state", "undo")
    shell.ok("llm-state", "redo")
    assert picture(world.project) == after

    (world.project / "sub/b.txt").write_text("mine\n")
    status, _, errors = shell.finish(shell.start("llm-state", "undo", "1"), "")
    assert (status, "left alone: sub/b.txt" in errors) == (1, True)
    assert "1 turn" in shell.fails("llm-state", "changes", "2")
    assert "turn number" in shell.fails("llm-state", "changes", "x")
    assert "1 turn" in shell.ok("llm-state", "clean")
    assert "on record" in shell.fails("llm-state", "redo")


def test_an_undo_from_before_later_turns_is_reversed_only_by_force(world, shell, repl):
    send(shell, repl, "echo rejected > a.txt")
    shell.ok("llm-state", "undo")
    send(shell, repl, "echo wanted > b.txt")
    shell.ok("llm-state", "undo")
    shell.ok("llm-state", "redo")
    assert "of turn 2" in shell.fails("llm-state", "redo")
    assert [path.name for path in world.project.iterdir()] == ["b.txt"]
    shell.ok("llm-state", "redo", "--force")
    assert (world.project / "a.txt").read_text() == "rejected\n"


def test_all_who_follow_a_turn_make_one_record(world, shell):
    options = {"agent": "repl", "agents": {"repl": world.repl()}}
    editors = [world.editor(options=options), world.editor(options=options)]
    for editor in editors:
        editor.ask(f"run echo {editor.pid} > hello")
        editor.wait_kind("changes.made")
    pane = editors[0].terminal()
    assert editors[1].terminal() == pane
    sending = shell.start("llm-send", "-t", pane, "-w", "-m", "run echo a > a # [[hold gate]]")
    sending.stdin.close()
    sending.stdin = None
    world.until((world.project / "a").exists)
    world.until(lambda: len({one.name.split(".")[1] for one in world.state.glob("*/open/*")}) == 3)
    assert "at work" in shell.fails("llm-state", "undo")
    (world.root / "gate").touch()
    assert shell.finish(sending)[0] == 0
    for editor in editors:
        editor.until(lambda editor=editor: editor.events("Changes")[-1]["files"][0]["path"] == "a")
    assert "3 turns" in shell.fails("llm-state", "changes", "4")
