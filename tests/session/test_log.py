"""What a session writes to the log, and what it never does."""

import logging

import pytest

from lazy_llm.delivery.events import State
from lazy_llm.system import log, logfile
from tests.harness.fake import FakeEditor

SECRET = "hunter2"


@pytest.fixture
def path(state, monkeypatch):
    monkeypatch.setattr(log.logger, "handlers", [])
    log.start()
    yield state / "log"
    log.logger.setLevel(logging.NOTSET)


def test_it_has_each_state_and_stage_but_no_text(path, agent, editor):
    agent.attended, agent.turn_seconds = True, 1
    prompt = editor.send(SECRET)
    editor.until(lambda: editor.sent() and editor.session.state is State.READY)
    text = path.read_text()
    stages = [line.rpartition(": ")[2] for line in text.split("\n") if f"prompt {prompt}" in line]
    assert stages == ["queued", "pasted", "submitted", "Delivered"]
    assert "fake: BUSY (hold: working), after: Delivered" in text
    assert text.endswith("fake: READY, after: Seen\n")
    assert SECRET not in text
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_swallowed_exception_leaves_its_traceback_but_not_its_message(path, agent):
    def faulty_listener(session, event):
        raise KeyError(SECRET)

    editor = FakeEditor(agent, listeners=[faulty_listener])
    editor.send("hello")
    editor.until(editor.sent)
    assert "in faulty_listener" in path.read_text()
    assert "KeyError" in path.read_text()
    assert SECRET not in path.read_text()


@pytest.mark.parametrize(("level", "count"), [("info", 0), ("debug", 1)])
def test_only_debug_keeps_a_screen_that_was_not_recognised(path, agent, editor, level, count):
    log.start(level)
    screen = agent.screen
    agent.set(screen=lambda: type(screen()).of("strange\nscreen"))
    editor.until(lambda: editor.session.state is State.WAITING)
    assert path.read_text().count("strange\nscreen") == count


def test_it_never_outgrows_two_files(path):
    for _ in range(300):
        log.logger.info("x" * 10_000)
    files = sorted(path.parent.glob("log*"))
    assert [file.name for file in files] == ["log", "log.1"]
    for file in files:
        assert file.stat().st_size <= logfile.MAX_BYTES
        assert (file.stat().st_mode & 0o777, file.read_text()[:5]) == (0o600, logfile.HEADER[:5])
