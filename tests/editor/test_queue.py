import os
import signal

import pytest

from tests.conformance import steps


@pytest.fixture
def busy(world, scripted):
    editor = scripted()
    for text in ("[[hold go]]", "one", "two", "three"):
        editor.send(text)
    editor.wait_state("BUSY", queued=3)
    return editor


def listed(editor):
    return [line.split()[-1] for line in editor.lines()[::2] if line.strip()]


def test_edit_reorder_and_drop(world, busy):
    busy.keys(" llmq")
    busy.until(lambda: listed(busy) == ["one", "two", "three"])
    assert "it is working" in busy.lines()[1]
    busy.keys("9jkjK")
    busy.until(lambda: listed(busy) == ["one", "three", "two"])
    busy.keys("ggd")
    busy.until(lambda: listed(busy) == ["three", "two"])
    assert busy.nvim.call("getreg", '"') == "one"
    busy.keys("gge")
    busy.until(lambda: busy.lines() == ["three"])
    busy.keys("A more<Esc>:wq<CR>")
    busy.until(lambda: busy.queue() == [("waiting", "three more"), ("waiting", "two")])
    steps.open_gate(world, "go")
    busy.wait_responses(3)
    assert world.received() == ["[[hold go]]", "three more", "two"]
    assert list((world.state / "outbox").iterdir()) == []


def test_the_queue_is_in_reach_during_a_send_and_nothing_overtakes_one_that_fails(world, scripted):
    editor = scripted(agent=world.repl("deaf", ready=["^>"]))
    editor.send("one")
    world.until(lambda: world.received("paste"))
    for text in ("two", "three"):
        editor.send(text)
    editor.request("queue.drop", id=editor.until(lambda: editor.request("queue.list")[2:])[0]["id"])
    editor.command("Llm status")
    assert "2 queued" in editor.wait_kind("status.agents")
    assert editor.queue() == [("waiting", "one"), ("waiting", "two")]
    editor.wait_kind("unsent.behind")
    assert editor.queue() == [("unsent", "one"), ("unsent", "two")]
    assert len(world.received("paste")) == 1


def test_a_stale_prompt_is_kept_and_can_be_forced(world, scripted, backend):
    editor = scripted(backend, world.repl("mute"), {"stale_after": 0.5})
    editor.send("hello")
    notice = editor.wait_kind("unsent.stale")
    assert "1 prompt " in notice
    assert "0.5 s" in notice
    editor.until(lambda: "nothing that matches" in editor.agent_screen())
    assert world.received() == []
    editor.command("Llm queue")
    editor.until(lambda: listed(editor) == ["hello"])
    editor.keys("f")
    editor.until(lambda: world.received() == ["hello"] and editor.queue() == [])


def test_prompts_survive_a_killed_editor_and_are_never_sent_unasked(world, scripted, busy):
    host = busy.host_pid()
    busy.kill()
    world.until(lambda: host not in [process.pid for process in world.processes()])
    assert {path.stat().st_mode & 0o777 for path in (world.state / "outbox").iterdir()} == {0o600}
    steps.open_gate(world, "go")
    editor = scripted()
    editor.ask("new")
    assert "3 unsent" in editor.wait_kind("unsent.earlier")
    editor.command("Llm queue")
    editor.until(lambda: listed(editor) == ["one", "two", "three"])
    editor.keys("3Gr")
    editor.until(lambda: world.received() == ["[[hold go]]", "new", "two"])


def test_a_crashed_host_restarts_and_attaches_again(world, busy):
    pane = busy.terminal()
    os.kill(busy.host_pid(), signal.SIGKILL)
    busy.wait_kind("host.crashed")
    assert "3 unsent" in busy.wait_kind("unsent.earlier")
    steps.open_gate(world, "go")
    busy.wait_state("READY")
    assert busy.ask("after") == "Reply to: after"
    assert busy.terminal() == pane


@pytest.mark.parametrize(
    ("cmd", "kind", "words"),
    [
        (["no-such-program"], "unsent.not_started", "not an executable"),
        (["sh", "-c", "echo bad flag; exit 2"], "unsent.exited", "saying: bad flag"),
    ],
)
def test_an_agent_that_cannot_start_says_why(scripted, backend, cmd, kind, words):
    editor = scripted(backend, {"cmd": cmd})
    editor.send("hello")
    assert words in editor.wait_kind(kind)
    editor.wait_state("CLOSED")
    assert editor.queue() == [("unsent", "hello")]


@pytest.fixture
def adrift(world, scripted, backend):
    editor = scripted(backend, world.repl("adrift", ready=["^>"]))
    editor.send("hello")
    editor.wait_kind("held.no_terminal")
    return editor


def test_an_agent_that_has_yet_to_get_its_terminal_is_opening(adrift):
    adrift.agent_type("k")
    adrift.wait_responses(1)
    adrift.wait_state("READY")
    assert adrift.states() == ["OPENING", "READY", "BUSY", "READY"]


def test_an_agent_that_drops_its_terminal_as_it_exits_is_quoted(adrift):
    adrift.agent_type("q")
    assert "bad flag" in adrift.wait_kind("unsent.exited")
    adrift.wait_state("CLOSED")
    assert adrift.states() == ["OPENING", "CLOSED"]


def test_a_failed_open_keeps_the_target_and_a_closed_target_is_shown(scripted):
    editor = scripted()
    editor.ask("one")
    editor.command("Llm open claude")
    assert "'claude' is not an executable" in editor.wait_kind("warned.not_started")
    assert editor.ask("two") == "Reply to: two"
    editor.command("Llm use %99")
    assert "%99" in editor.wait_kind("error.NotRunning")
    editor.command("Llm use claude")
    editor.command("Llm status")
    assert "claude  CLOSED  [target]" in editor.wait_kind("status.agents")


def test_a_corrupt_prompt_is_set_aside_and_named(world, scripted):
    (world.state / "outbox").mkdir(parents=True)
    (world.state / "outbox" / "1.json").write_text('{"text": "precious')
    editor = scripted()
    editor.ask("hello")
    notice = editor.wait_kind("prompt.corrupt")
    (path,) = (world.state / "outbox").glob("*corrupt*")
    assert str(path) in notice
    assert "precious" in path.read_text()


def test_a_dead_pane_that_remains_is_closed(world, busy):
    world.tmux("set-option", "-g", "remain-on-exit", "on")
    steps.kill(busy.agent_processes()[0])
    assert "3 prompts" in busy.wait_kind("unsent.exited")
    assert busy.ask("anew") == "Reply to: anew"


def test_an_unwritable_state_folder_loses_nothing(world, scripted):
    (world.root / "file").touch()
    editor = scripted(env={"XDG_STATE_HOME": str(world.root / "file")})
    editor.send("hello")
    assert "kept in :Llm queue" in editor.wait_kind("error.FileExistsError")
    assert editor.queue() == [("unsent", "hello")]


def test_prompts_written_while_the_host_starts_are_not_called_unsent(scripted):
    editor = scripted()
    editor.command("Llm open")
    for text in ("one", "two"):
        editor.send(text)
    editor.wait_responses(2)
    assert not editor.notices("unsent", "error")
