"""Things that go wrong. Each strikes while prompts are on their way."""

import time

import psutil

from tests.conformance import steps
from tests.harness.trees import has_snapshot, numbered, picture


def kill_host(run):
    if pid := run.editor.host_pid():
        steps.kill(psutil.Process(pid))
        run.world.until(lambda: run.editor.host_pid() not in (pid, None))


def kill_editor(run):
    run.editor.kill()
    run.open_editor()


def kill_agent(run):
    for process in run.editor.agent_processes(run.pane):
        steps.kill(process)
    run.world.until(lambda: run.pane not in run.world.panes())


def kill_tmux(run):
    run.editor.disconnect()
    server = psutil.Process(int(run.world.tmux("display", "-p", "#{pid}")))
    hung_up = [psutil.Process(run.editor.pid), *psutil.Process(run.editor.pid).children()]
    server.kill()
    run.world.until(lambda: not set(hung_up) & set(run.world.processes()))
    for process in run.world.processes():  # an agent may ignore the hang-up
        steps.kill(process)
    run.world.start_server()
    run.open_editor()


def resize(run):
    run.world.tmux(
        "resize-window",
        "-t",
        run.pane,
        "-x",
        run.random.randint(160, 220),
        "-y",
        run.random.randint(40, 60),
    )


def move_pane(run):
    run.world.tmux("swap-pane", "-d", "-s", run.pane, "-t", run.world.shell())
    run.world.tmux("resize-window", "-t", run.pane, "-x", 160, "-y", 50)


def copy_mode(run):
    run.world.tmux("copy-mode", "-t", run.pane)


def synchronize_panes(run):
    witness = run.world.tmux(
        "split-window", "-d", "-l", "3", "-PF", "#{pane_id}", "-t", run.pane, "cat"
    )
    run.world.tmux("set-option", "-w", "-t", run.pane, "synchronize-panes", "on")
    run.send(run.editor)
    run.settle(run.editor)
    run.world.tmux("set-option", "-w", "-t", run.pane, "synchronize-panes", "off")
    assert run.world.tmux("display", "-p", "-t", witness, "#{cursor_x} #{cursor_y}") == "0 0"
    run.world.tmux("kill-pane", "-t", witness)


def second_editor(run):
    other = run.world.editor(options=run.options)
    for editor in (other, run.editor, other, run.editor):
        run.send(editor)
    run.settle(other)
    other.kill()


def full_disk(run):
    """To the host, a limit of no bytes for a file is a full disk."""
    host = psutil.Process(run.editor.host_pid())
    limits = host.rlimit(psutil.RLIMIT_FSIZE)
    host.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
    run.send(run.editor)
    run.settle(run.editor)
    host.rlimit(psutil.RLIMIT_FSIZE, limits)
    run.send(run.editor)


def unwritable_state(run):
    """Permissions do not stop root, so a file stands where the folder was."""
    run.settle(run.editor)
    aside = run.world.state.rename(run.world.root / "aside")
    run.world.state.touch()
    run.send(run.editor)
    run.settle(run.editor)
    run.world.state.unlink()
    aside.rename(run.world.state)
    run.send(run.editor)


def edit_and_undo(run):
    """Files change in a turn, and the user saves one. The host may be killed in mid-undo."""
    editor, project, gate = run.editor, run.world.project, f"gate{len(run.sent)}"
    run.settle(editor)
    folder = project / gate
    folder.mkdir()
    files = [folder / str(number) for number in range(30)]
    for path in files[:20]:
        path.write_text(numbered())
    before, count = picture(folder), len(editor.events("Changes"))
    run.send(editor, f"[[hold {gate}]]")
    editor.wait_state("BUSY")
    editor.until(lambda: gate in run.world.received()[-1] and has_snapshot(run.world))
    for path in files[10:]:
        path.write_text(numbered(n1="the agent's"))
    files[0].unlink()
    editor.command(f"edit! {files[10]} | $substitute/.*/mine/ | write | bwipeout")
    before["10"] = before["10"][0], numbered(n20="mine").encode()
    after = picture(folder)
    steps.open_gate(run.world, gate)
    editor.until(lambda: len(editor.events("Changes")) > count)
    run.settle(editor)

    editor.command("Llm undo! 1")
    if run.random.random() < 0.5:
        editor.until(lambda: picture(folder) != after)
        time.sleep(run.random.random() * 0.1)  # it varies where the kill strikes
        kill_host(run)
        now = picture(folder)
        assert all(now.get(name) in (before.get(name), after.get(name)) for name in before | after)
        editor.command("Llm undo! 1")
    editor.until(lambda: picture(folder) == before)
    editor.command("Llm redo")
    editor.until(lambda: picture(folder) == after)


def dialog(run):
    run.settle(run.editor)
    run.send(run.editor, "[[run]]")
    run.send(run.editor)
    run.editor.wait_state("WAITING", queued=1)
    run.editor.until(lambda: run.profile.permission in run.editor.agent_screen())
    run.world.tmux("copy-mode", "-q", "-t", run.editor.terminal())
    run.editor.agent_type(run.profile.deny)


def api_error(run):
    run.send(run.editor, "[[fail]]")
    run.send(run.editor)


ANY_AGENT = [
    kill_host,
    kill_editor,
    kill_agent,
    kill_tmux,
    resize,
    move_pane,
    copy_mode,
    synchronize_panes,
]
ANY_AGENT += [second_editor, full_disk, unwritable_state, edit_and_undo]
REAL_AGENTS = [*ANY_AGENT, dialog, api_error]
