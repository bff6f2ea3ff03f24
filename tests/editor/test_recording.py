"""When an editor records a turn's changes, and when it does not."""

import pytest

from tests.harness.trees import commit


@pytest.fixture
def start(world):
    def start(**options):
        return world.editor(options={"agent": "repl", "agents": {"repl": world.repl()}, **options})

    return start


def changed(editor, count):
    editor.until(lambda: len(editor.events("Changes")) >= count)
    return [[one["path"] for one in event["files"]] for event in editor.events("Changes")]


def test_each_turn_has_its_own_changes_whoever_typed_it(world, start, backend):
    editor = start(backend=backend)
    for name in "abc":
        editor.send(f"run echo {name} > {name}")
    assert changed(editor, 3) == [["a"], ["b"], ["c"]]
    assert "1 file (+1 -0)" in editor.wait_kind("changes.made")
    editor.wait_state("READY")
    editor.agent_type("[[hold gate]]\r")
    world.until(lambda: list(world.state.glob("changes/projects/*/baselines/*.json")))
    (world.project / "d").write_text("d\n")
    (world.root / "gate").touch()
    assert changed(editor, 4)[3] == ["d"]
    assert [editor.request("changes.list", selector=n)["notes"] for n in "1234"] == [[]] * 4


def test_a_commit_and_a_large_file_are_told_of(world, start):
    commit(world.project)
    editor = start()
    editor.ask("run echo a > a; git add a; git -c user.name=t -c user.email=t@t commit -qm a")
    assert "commit" in editor.wait_kind("changes.made")
    editor.ask("run python3 -c \"open('large', 'wb').truncate(10000001)\"")
    assert "large" in editor.wait_kind("changes.unseen")


def test_it_is_off_by_option_and_at_home(world, start):
    editor = start(changes=False)
    editor.ask("run echo a > a")
    editor.command("Llm changes")
    assert "`changes`" in editor.wait_kind("error.NoChanges")
    editor.command("Llm close")
    editor.wait_state("CLOSED")

    editor = start()
    editor.command(f"cd {world.home}")
    for name in "ab":
        editor.ask(f"run echo {name} > {name}")
    editor.command("Llm changes")
    editor.wait_kind("error.Off")
    assert (world.home / "b").exists()
    assert len(editor.notices("changes")) == len(editor.notices("changes.off")) == 1
    assert not (world.state / "changes/projects").exists()
