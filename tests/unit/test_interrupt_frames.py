"""Interrupts against frames that show only for a moment."""

import itertools
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from lazy_llm.agents.copilot import display as copilot_display
from lazy_llm.agents.copilot.adapter import Copilot
from lazy_llm.agents.qwen import display as qwen_display
from lazy_llm.agents.qwen.adapter import Qwen
from lazy_llm.api import Screen

RULE = "─" * 40
ESCAPE, CTRL_C, UNDO = b"\x1b", b"\x03", b"\x1a"


class Film:
    """A terminal and a console. Each key starts the next scene, whose last frame stays."""

    def __init__(self, read, scenes):
        self.scenes = [[replace(read(one), screen=one) for one in scene] for scene in scenes]
        self.pressed = []

    def press(self, key):
        self.pressed.append(key)

    def look(self):
        scene = self.scenes[min(len(self.pressed), len(self.scenes) - 1)]
        return scene.pop(0) if len(scene) > 1 else scene[0]

    def until_seen(self, test):
        return next(seen for seen in (self.look() for _ in range(100)) if test(seen))


@pytest.fixture
def interrupt(tmp_path, monkeypatch):
    (tmp_path / ".copilot").mkdir()
    (tmp_path / ".copilot/settings.json").write_text('{"editorMode": "vim"}')

    def interrupt(adapter, read, *scenes):
        film = Film(read, scenes)
        seat = SimpleNamespace(
            terminal=film,
            cwd=tmp_path,
            env={"HOME": str(tmp_path)},
            process=SimpleNamespace(argv=list, started_at=float),
            options=SimpleNamespace(keys=SimpleNamespace(interrupt=None)),
        )
        with monkeypatch.context() as patch:
            patch.setattr(time, "monotonic", itertools.count(step=0.1).__next__)
            adapter(seat).interrupt(film.look(), film)
        return film.pressed

    return interrupt


def copilot(footer):
    return Screen.of("\n".join([" ● Hello", RULE, "❯", RULE, footer]))


WORKING, CANCELLING = copilot(" ● Working esc esc interrupt"), copilot(" ● Cancelling")
NORMAL, INSERT = copilot(" -- NORMAL -- · Interactive"), copilot(" -- INSERT -- · Interactive")


def test_copilot_gets_no_second_key_when_it_says_working_after_cancelling(interrupt):
    stopping = [WORKING, CANCELLING, WORKING, WORKING, NORMAL]
    assert interrupt(Copilot, copilot_display.read, [WORKING], stopping) == [CTRL_C]


def test_copilot_gets_a_second_key_when_the_first_only_left_insert_mode(interrupt):
    scenes = [WORKING], [Screen.of(""), WORKING], [CANCELLING, WORKING, NORMAL], [INSERT]
    assert interrupt(Copilot, copilot_display.read, *scenes) == [CTRL_C, CTRL_C, b"a"]


def qwen(row, title="Qwen"):
    return replace(Screen.of("\n".join(["", RULE, row, RULE, "  ⏸ Ask"])), title=title)


EMPTY = ">   Type your message or @path/to/file"
BUSY, TORN = qwen(EMPTY, "◐ Qwen"), replace(Screen.of("  ▄▄▄▄▄▄"), title="◐ Qwen")


@pytest.mark.parametrize("frames", [[TORN, TORN, BUSY], [BUSY, BUSY, TORN, BUSY]])
def test_qwen_keeps_no_prompt_in_its_box_after_a_half_drawn_frame(interrupt, frames):
    scenes = frames, [TORN, qwen("> hello \u200b")], [qwen(EMPTY)]
    assert interrupt(Qwen, qwen_display.read, *scenes) == [ESCAPE, UNDO]


def test_qwen_is_interrupted_where_its_box_stays_away(interrupt):
    assert interrupt(Qwen, qwen_display.read, [TORN]) == [ESCAPE]
