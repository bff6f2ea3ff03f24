"""`:Llm image`, short of a real agent: the clipboard, refusals, and the stored images."""

import json
import os
import stat
from pathlib import Path

import pytest

from lazy_llm.delivery import images
from lazy_llm.system.processes import Process
from tests.editor.composing import open_editor, received, sent_by
from tests.harness.pictures import png

PICTURE = png()
# Each prints ~/types when it is asked for them, and ~/data when it is asked for a PNG.
TOOLS = {
    "wl-paste": 'case "$*" in --list-types) cat ~/types;; *"--type image/png") cat ~/data;; esac',
    "xclip": 'case "$*" in *clipboard*TARGETS) cat ~/types;; *clipboard*/png) cat ~/data;; esac',
    "pngpaste": '[ "$*" = - ] && cat ~/data',
    "osascript": f"echo '«data PNGf{PICTURE.hex().upper()}»'",
}


@pytest.fixture
def editor(world):
    """Its agent takes images, and never gets as far as its prompt."""
    (world.home / "types").write_text("TARGETS\nimage/bmp\nimage/png\n")
    (world.home / "data").write_bytes(PICTURE)
    options = {"agent": "codex", "agents": {"codex": {"cmd": ["sleep", "600"]}}}
    return world.editor(options=options, env={"DISPLAY": ":none", "WAYLAND_DISPLAY": "none"})


def attached(editor, command="Llm image"):
    editor.command("silent! call deletebufline('lazy-llm://prompt', 1, '$')")
    editor.command(command)
    return Path(editor.until(editor.prompt_text).strip().removeprefix("{image:")[:-1])


def refusal(editor, kind, command="Llm image"):
    editor.command(command)
    return editor.wait_kind(f"error.{kind}")


def test_each_program_gives_the_clipboards_image(world, editor):
    for name, body in TOOLS.items():
        program = world.script(name, body)
        path = attached(editor)
        assert (path.parent, path.read_bytes()) == (world.state / "images", PICTURE)
        assert [stat.S_IMODE(one.stat().st_mode) for one in (path, path.parent)] == [0o600, 0o700]
        assert editor.nvim.current.window.cursor[0] == 2
        for one in (path, program):
            os.unlink(one)


def test_a_clipboard_without_an_image_says_why(world, editor):
    assert "wl-paste" in refusal(editor, "NoTool")
    world.script("wl-paste", "echo 'Nothing is copied' >&2; exit 1")
    assert "Nothing is copied" in refusal(editor, "NoImage")
    editor.command("unlet $WAYLAND_DISPLAY")
    world.script("xclip", "until [ -e ~/go ]; do sleep 0.02; done; " + TOOLS["xclip"])
    (world.home / "data").write_text("words")
    editor.command("Llm image")
    assert editor.request("queue.list") == []  # neither the editor nor the host waits for it
    (world.home / "go").touch()
    assert "not a PNG" in editor.wait_kind("error.BadImage")
    for types, words in {"image/tiff": "image/tiff", "UTF8_STRING": "no image"}.items():
        (world.home / "types").write_text(types)
        assert words in refusal(editor, "NoImage")
    assert editor.prompt_text() == ""


def test_a_file_must_be_an_image_when_attached_and_when_sent(world, editor):
    shot = world.project / "my {shot}.png"
    assert "no image file" in refusal(editor, "BadImage", "Llm image my.png")
    shot.write_text("words")
    assert "not a PNG" in refusal(editor, "BadImage", f"Llm image {shot.name}")
    os.truncate(shot, images.MAX_BYTES + 1)
    assert "20 MB" in refusal(editor, "BadImage", "Llm image *.png")
    shot.write_bytes(PICTURE)
    assert attached(editor, "Llm image *.png") == shot
    shot.unlink()
    assert "no image file" in refusal(editor, "BadImage", "write")
    shot.write_bytes(PICTURE)
    assert "not with a command" in refusal(editor, "LlmError", "LlmSend /review {image:~/data}")
    editor.command("write")
    editor.wait_state("OPENING", queued=1)
    stored = [json.loads(path.read_text()) for path in world.state.glob("outbox/*.json")]
    assert [one["images"] for one in stored if one["status"] == "waiting"] == [[str(shot)]]


def test_an_agent_that_takes_none_refuses_and_code_is_left_alone(world):
    editor = open_editor(world)
    (world.project / "a.png").write_bytes(PICTURE)
    assert "recorder takes no images" in refusal(editor, "TakesNone", "Llm image a.png")
    refusal(editor, "TakesNone", "LlmSend see {image:./a.png}")
    editor.request("queue.resend", id=editor.request("queue.list")[0]["id"])
    assert "takes no images" in editor.wait_kind("unsent")
    text = "`{image:./a.png}` and {image:url}"
    assert sent_by(editor, f":LlmSend {text}<CR>") == text
    assert received(world) == [text]


def test_cleaning_spares_what_a_draft_or_a_running_agent_has(world, editor, monkeypatch):
    world.script("xclip", TOOLS["xclip"])
    dropped = attached(editor)
    (world.home / "data").write_bytes(png())
    drafted = attached(editor)
    monkeypatch.setenv("XDG_STATE_HOME", str(world.state.parent))
    alive, gone, theirs = Process.current(), Process(os.getpid(), 1), world.root / "theirs"
    kept = [images.lend(str(drafted), alive)]
    stale = [images.lend(str(drafted), gone), images.lend(str(dropped), gone, theirs), dropped]
    assert images.clean(60) == 0
    editor.command("Llm clean")
    editor.until(lambda: any("removed 3 images" in notice for notice in editor.notices()))
    assert [path.exists() for path in (drafted, *kept, theirs, *stale)] == [True] * 3 + [False] * 3
