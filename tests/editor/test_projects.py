"""Each project has its own target."""

import os
import shlex
import signal

import pytest

from tests.conformance import steps
from tests.harness.commands import Shell


@pytest.fixture
def other(world):
    """The world's project becomes a repository, and this is a worktree beside it."""
    folder = world.root / "other"
    for made in (world.project / ".git", world.project / "src", folder / "src"):
        made.mkdir(parents=True)
    (folder / ".git").write_text(f"gitdir: {world.project}/.git/worktrees/other\n")
    return folder


def by_hand(world, cwd, beside="%0"):
    pane = world.shell(beside=beside, cwd=cwd)
    world.type(pane, shlex.join(world.repl()["cmd"]) + "\r")
    world.until(lambda: "\n>" in world.screen(pane))
    return pane


def asked_in(editor, text):
    """The folder in which the agent that answers this prompt runs."""
    editor.ask(text)
    assert text in editor.agent_screen()
    return editor.agent_processes()[-1].cwd()


def statusline(editor):
    return editor.lua("return require('lazy_llm').statusline()")


def test_toggling_another_projects_agent_leaves_the_target(world, scripted, other):
    editor = scripted()
    editor.ask("at home")
    editor.command(f"cd {other}")
    editor.ask("away")
    editor.command(f"cd {world.project}")
    for _ in ("hide", "show"):
        editor.request("toggle", name="mine-2")
        assert asked_in(editor, "at home again") == str(world.project)


def test_every_command_follows_cd(world, scripted, other, backend):
    editor = scripted(backend)
    assert asked_in(editor, "at home") == str(world.project)
    first = editor.terminal()
    editor.send("at work [[hold go]]")
    editor.wait_state("BUSY")
    editor.command(f"cd {other}")
    assert (statusline(editor), editor.status()["state"]) == ("", "CLOSED")
    editor.command("Llm interrupt")
    editor.wait_kind("error.NotWorking")
    editor.command("LlmPull")
    notice = editor.wait_kind("error.LlmError")
    assert "not running" in notice
    assert notice.endswith(f"/{other.name}")
    editor.command("Llm broadcast to nobody")
    editor.wait_kind("error.NotRunning")
    editor.command("Llm close mine")
    assert f"`:Llm close {first}`" in editor.wait_kind("error.LlmError")
    steps.open_gate(world, "go")
    editor.wait_responses(2)

    assert asked_in(editor, "away") == str(other)
    editor.command("Llm broadcast to all")
    editor.wait_responses(4)
    assert editor.request("cycle", by=1)["agent"] == "mine-2"
    assert editor.request("use", name="mine")["agent"] == "mine-2"
    listed = [(row["agent"], row["current"]) for row in editor.request("list") if "current" in row]
    assert listed == [("mine-2", True), ("mine", False)]
    assert "to all" not in editor.agent_screen(first)

    editor.command(f"cd {world.project}/src")
    assert statusline(editor) == "mine READY"
    editor.until(lambda: editor.events("State")[-1]["agent"] == "mine")
    assert editor.pull() == "Reply to: at work [[hold go]]"
    assert not editor.notices("prompt.foreign")


def test_tabs_and_windows_keep_their_targets_through_a_crash(world, scripted, other):
    editor = scripted()
    editor.command(f"tabnew | tcd {other} | tabnext")
    assert (statusline(editor), editor.host_pid()) == ("", None)
    editor.ask("one")
    first = editor.terminal()
    editor.command("tabnext")
    assert asked_in(editor, "two") == str(other)
    second = editor.terminal()
    os.kill(editor.host_pid(), signal.SIGKILL)
    editor.wait_kind("host.crashed")
    editor.wait_state("READY")
    editor.request("list")
    assert editor.terminal() == second
    editor.command(f"split | lcd {world.project}")
    assert editor.terminal() == first
    editor.command("wincmd p")
    assert editor.terminal() == second


def test_use_chooses_for_one_project(world, scripted, other):
    editor = scripted()
    editor.ask("one")
    first = editor.terminal()
    editor.command(f"cd {other}")
    editor.command("Llm use demo")
    assert " demo " in editor.wait_kind("agent.target")
    editor.command("cd -")
    assert editor.status()["agent"] == "mine"
    editor.command(f"cd - | Llm use {first}")
    assert asked_in(editor, "on purpose") == str(world.project)
    assert f"mine, which works in {world.project}," in editor.wait_kind("prompt.foreign")
    editor.agent_type("\x04")
    editor.wait_state("CLOSED")
    assert asked_in(editor, "its own") == str(other)
    editor.command("cd -")
    assert editor.pull() == "Reply to: on purpose"


@pytest.mark.parametrize("named", [False, True])
def test_an_agent_in_this_window_stays_with_the_project_that_was_left(
    world, scripted, other, named
):
    pane = by_hand(world, world.project)
    editor = scripted(env={"AI_PANE": pane} if named else {})
    editor.command(f"cd {other}")
    assert asked_in(editor, "away") == str(other)
    editor.command("cd -")
    editor.ask("back")
    assert editor.terminal() == pane


def test_with_no_cd_an_agent_in_this_window_is_taken_with_a_notice(world, scripted, other):
    pane = by_hand(world, other)
    editor = scripted()
    assert asked_in(editor, "hello") == str(other)
    assert f"works in {other}," in editor.wait_kind("prompt.foreign")
    editor.command(f"cd {other} | cd -")
    editor.ask("again")
    assert editor.terminal() == pane


def test_the_shell_prefers_this_projects_agent_and_names_anothers(world, other):
    shell = Shell(world)
    editor = world.editor(options={"agent": "demo"})
    editor.ask("first")
    _, output, errors = shell.finish(shell.start("llm-pull", cwd=other))
    assert "first" in output
    assert f"works in {world.project}, not in this project" in errors
    editor.command(f"cd {other}")
    editor.ask("second")
    assert "first" in shell.ok("llm-pull")
    assert "second" in shell.ok("llm-pull", cwd=other)


def test_outside_a_repository_a_subfolder_shares_the_target(world, scripted):
    for folder in (world.project / "src", world.root / "notes"):
        folder.mkdir()
    editor = scripted("terminal")
    editor.ask("one")
    editor.command("cd src")
    assert asked_in(editor, "two") == str(world.project)
    editor.command(f"cd {world.root}/notes")
    assert asked_in(editor, "three") == str(world.root / "notes")
    editor.command(f"set autochdir | edit {world.project}/src/a.py")
    assert editor.status()["agent"] == "mine"


def test_autochdir_follows_projects_and_not_what_is_only_read(world, scripted, other):
    library = world.home / ".pyenv"
    (library / ".git").mkdir(parents=True)
    editor = scripted("terminal")
    editor.command("filetype plugin off")  # the oldest Neovim comes without its parser for help
    editor.command("set autochdir | edit src/a.py")
    for visit in ("help", f"edit {library}/os.py", f"edit {world.home}/notes.txt"):
        editor.command(visit)
        assert asked_in(editor, visit[:4]) == str(world.project)
    editor.command(f"edit {other}/src/b.py")
    assert asked_in(editor, "away") == str(other)
    editor.command("Llm export out.md")
    editor.until((other / "src/out.md").exists)
    editor.command("Llm prompt")
    assert editor.buffer_name() == f"lazy-llm://prompt{other}"


def test_a_window_that_follows_its_file_into_the_help_keeps_the_target(world, scripted, other):
    editor = scripted()
    editor.command("filetype plugin off")
    editor.command("autocmd BufEnter * silent! lcd %:p:h")
    editor.command("help")
    assert asked_in(editor, "hello") == str(world.project)
    editor.command("Llm prompt")
    editor.request("list")
    assert editor.buffer_name() == f"lazy-llm://prompt{world.project}"


def test_autochdir_finds_a_draft_that_was_left_in_a_subfolder(world, scripted, other):
    editor = scripted()
    editor.command("cd src | Llm prompt")
    editor.nvim.current.buffer[:] = ["a draft"]
    editor.command("bunload")
    editor.kill()
    editor = scripted()
    editor.command("set autochdir | edit src/a.py | Llm prompt")
    assert editor.lines() == ["a draft"]


def test_a_draft_stays_with_its_project_and_an_empty_prompt_buffer_moves_on(world, scripted, other):
    editor = scripted()
    editor.command("Llm prompt")
    editor.nvim.current.buffer[:] = ["written at home"]
    editor.command(f"cd {other}")
    editor.command("write")
    assert f"works in {world.project}," in editor.wait_kind("prompt.foreign")
    editor.wait_responses(1)
    editor.until(lambda: editor.buffer_name() == f"lazy-llm://prompt{other}")
    editor.nvim.current.buffer[:] = ["written away"]
    editor.command("write")
    editor.wait_responses(2)
    assert editor.agent_processes()[-1].cwd() == str(other)


def test_a_resent_prompt_goes_to_its_own_project(world, scripted, other):
    editor = scripted()
    editor.send("first [[hold never]]")
    editor.wait_state("BUSY")
    editor.send("kept")
    editor.wait_state("BUSY", queued=1)
    editor.command("Llm close")
    editor.wait_kind("unsent.closed")
    editor.command(f"cd {other}")
    editor.ask("away")
    editor.request("queue.resend", id=editor.request("queue.list")[0]["id"])
    assert f"works in {world.project}," in editor.wait_kind("prompt.foreign")
    editor.wait_responses(2)
    assert "kept" not in editor.agent_screen()
    editor.command("cd -")
    assert editor.pull() == "Reply to: kept"
