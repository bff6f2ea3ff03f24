"""The log of the user's saves, which needs no host."""

import json
from urllib.parse import unquote

from tests.editor.composing import edit


def test_saves_are_logged_only_under_the_root_of_an_open_turn(world):
    editor = world.editor(options=None)
    saves, opened = world.state / "changes/saves", world.state / "changes/open"
    path = edit(editor, "é 50%.txt", "one\n")
    editor.command("call append(1, 'two') | write")
    assert not saves.exists()

    opened.mkdir(parents=True)
    (opened / "turn").symlink_to(world.project)
    (world.project / "link").symlink_to(path.name)
    editor.command("call append(2, 'three') | write | 1write part | 2write >> part")
    editor.command("write ../project-beside | saveas copy | edit link | 1delete | write")

    def logged(record):
        content = json.loads(record.read_text())
        old, new = (record.with_suffix(ending) for ending in (".old", ".new"))
        assert content["path"].isascii()
        assert content["existed"] == old.exists()
        return unquote(content["path"]), old.exists() and old.read_text(), new.read_text()

    assert list(map(logged, sorted(saves.glob("*.json")))) == [
        (str(path), "one\ntwo\n", "one\ntwo\nthree\n"),
        (f"{world.project}/part", False, "one\n"),
        (f"{world.project}/part", "one\n", "one\ntwo\n"),
        (f"{world.project}/copy", False, "one\ntwo\nthree\n"),
        (str(path), "one\ntwo\nthree\n", "two\nthree\n"),
    ]
    assert {entry.stat().st_mode & 0o777 for entry in saves.iterdir()} == {0o600}
    assert saves.stat().st_mode & 0o777 == 0o700

    saves.rename(saves.with_name("aside"))
    saves.touch()  # nothing can be logged now
    editor.command("1delete | write")
    assert path.read_text() == "three\n"
    assert editor.nvim.vvars["errmsg"] == ""
    assert editor.lua("return package.loaded['lazy_llm.host']") is None
