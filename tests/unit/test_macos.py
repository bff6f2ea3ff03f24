"""The code paths of macOS, by simulation: see tests/harness/macos.py."""

import json
import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import psutil
import pytest

from lazy_llm.agents import marker
from lazy_llm.agents.aider.settings import writers
from lazy_llm.config import AgentOptions
from lazy_llm.delivery import outbox
from lazy_llm.service import panes
from lazy_llm.system import process_macos, processes
from lazy_llm.system.processes import Process
from lazy_llm.system.watcher import Watcher
from tests.harness import records
from tests.harness.waiting import until

if sys.platform != "linux":
    pytest.skip("the simulation is built on Linux", allow_module_level=True)

from tests.harness import macos


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(step=0)
    macos.pretend(lambda *what: monkeypatch.setattr(*what, raising=False), lambda: clock.step)
    monkeypatch.setattr(processes, "kernel", process_macos)
    return clock


@pytest.fixture
def children():
    started = [subprocess.Popen(["sleep", "600"]) for _ in range(2)]
    yield started
    for child in started:
        child.kill()
        child.wait()


@pytest.mark.parametrize("step", [1, -3600])
def test_a_clock_step_changes_nothing_about_a_process(clock, children, step):
    process = Process.find(children[0].pid)
    started = psutil.Process(process.pid).create_time()
    clock.step = step
    assert process.alive()
    assert Process.find(process.pid) == process
    assert process.started_at() == pytest.approx(started, abs=0.02)
    assert not Process(process.pid, process.start - 100).alive()


def test_files_of_the_first_release_still_name_a_live_process(clock, state):
    owner = {"pid": os.getpid(), "start": int(psutil.Process().create_time() * 100)}
    (state / "outbox").mkdir(parents=True)
    (state / "outbox/a.json").write_text(
        json.dumps({"version": 1, "id": "a", "text": "x", "owner": owner})
    )
    records.pane(state, "1-{pid}-{start}".format(**owner), age_days=90)
    clock.step = 2
    assert outbox.unsent() == []
    assert panes.clean() == 0


@pytest.mark.parametrize(
    "error", [SystemError(), OSError(0, "Undefined error"), psutil.AccessDenied()], ids=repr
)
@pytest.mark.parametrize("question", ["cmdline", "environ", "cwd", "ppid", "status"])
def test_one_unreadable_process_hides_no_other(monkeypatch, tmp_path, children, question, error):
    unreadable, other = (Process.find(child.pid) for child in children)
    real = getattr(psutil._pslinux.Process, question)

    def ask(process):
        if process.pid == unreadable.pid:
            raise error
        return real(process)

    monkeypatch.setattr(psutil._pslinux.Process, question, ask)
    answers = {
        "cmdline": unreadable.argv(),
        "environ": unreadable.environ(),
        "cwd": unreadable.cwd(),
    }
    assert not answers.get(question)
    assert other in Process.current().family()
    assert writers(tmp_path / "history.md") == []


def test_an_exit_is_told_and_a_zombie_gives_empty_answers(children):
    process, exited, again = Process.find(children[0].pid), threading.Event(), threading.Event()
    process.on_exit(exited.set)
    children[0].kill()
    until(exited.is_set)
    assert not any(
        [process.alive(), process.argv(), process.cwd(), process.family(), process.in_foreground()]
    )
    children[0].wait()
    process.on_exit(again.set)
    until(again.is_set)


def test_a_framework_build_of_python_is_still_the_users_command():
    argv = [
        "/Library/Frameworks/Python.framework/Resources/Python.app/Contents/MacOS/Python",
        "repl.py",
    ]
    assert marker.recognises(argv, AgentOptions(cmd=["python3", "repl.py"]))
    assert not marker.recognises(argv, AgentOptions(cmd=["python3", "other.py"]))


@pytest.mark.parametrize("watched", ["day/log", "day"])
def test_an_append_is_told_while_its_writer_keeps_the_file_open(tmp_path, watched):
    log, descriptors, sizes = tmp_path / "day/log", psutil.Process().num_fds(), []

    def look():
        watcher.watch([tmp_path / watched])
        sizes.append(log.stat().st_size if log.exists() else None)

    watcher = Watcher(look)
    look()
    log.parent.mkdir()
    for sent in (b"one", b"and another"):  # the second file replaces the first
        with open(tmp_path / "new", "wb", buffering=0) as file:
            sizes.clear()
            os.replace(file.name, log)
            until(lambda: 0 in sizes)
            for _ in range(3):
                file.write(sent)
                until(lambda: file.tell() in sizes)
    watcher.stop()
    until(lambda: psutil.Process().num_fds() <= descriptors)
