"""`lazy-llm`, from the checkout and from each kind of install."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.harness.commands import ENTRY_POINTS
from tests.harness.world import ROOT

UV = Path(sys.executable).with_name("uv")


def panes(world, session):
    return world.tmux("list-panes", "-s", "-t", f"={session}:", "-F", "#{pane_id}").split()


def opened(world, session, prompt="demo>"):
    """The editor's pane and the agent's."""
    editor, agent = world.until(lambda: len(found := panes(world, session)) == 2 and found)
    world.until(lambda: prompt in world.screen(agent))
    return editor, agent


def send_and_pull(world, shell, editor, word):
    world.type(editor, f":LlmSend {word}\r")
    reader = shell.env | {"TMUX_PANE": editor}
    world.until(lambda: word in shell.finish(shell.start("llm-pull", env=reader))[1])
    world.type(editor, "\\llm1")
    world.until(lambda: "You wrote 1 line(s)" in world.screen(editor))


def test_it_opens_once_and_then_returns(world, shell):
    folder = world.project / "it's #{a} $b;"
    folder.mkdir()
    session = shell.ok("lazy-llm", "-t", "demo", "-d", folder).strip()
    editor, agent = opened(world, session)
    assert world.tmux("display", "-p", "-t", agent, "#{pane_current_path}") == str(folder)
    send_and_pull(world, shell, editor, "hello")
    assert (
        shell.ok("lazy-llm", cwd=folder)
        == shell.ok("lazy-llm", "-t", "demo", cwd=folder)
        == session + "\n"
    )
    assert panes(world, session) == [editor, agent]
    world.type(editor, ":qa!\r")
    world.until(lambda: panes(world, session) == [agent])
    shell.ok("lazy-llm", "-t", "demo", cwd=folder)
    editor, same = opened(world, session)
    world.until(lambda: "[No Name]" in world.screen(editor))
    world.type(editor, ":LlmPull\r")
    world.until(lambda: "hello" in world.screen(editor))
    assert same == agent


def test_outside_tmux_it_starts_a_server_and_attaches(world, shell):
    terminal = world.shell()
    world.type(terminal, f"env -u TMUX -u TMUX_PANE TMUX_TMPDIR={world.root} lazy-llm -t demo\r")
    world.until(
        lambda: "demo>" in world.screen(terminal) and "[llm-proje" in world.screen(terminal)
    )


def test_the_users_config_and_this_shells_variables_apply(world, shell):
    world.script("mine", 'echo "colour $COLOUR"; exec cat')
    configure(world, "require('lazy_llm').setup({ agents = { mine = { cmd = { 'mine' } } } })")
    assert "no agent is named 'mien': choose from aider, claude" in shell.fails(
        "lazy-llm", "-t", "mien"
    )
    assert "there is no folder" in shell.fails("lazy-llm", "-d", "missing")
    opened(
        world,
        shell.ok("lazy-llm", "-t", "mine", env=shell.env | {"COLOUR": "teal"}).strip(),
        "colour teal",
    )


def test_a_send_straight_after_a_detached_start_finds_the_agent(world, shell):
    status, session, errors = shell.finish(shell.start("lazy-llm", "-t", "demo", "--detach"))
    assert (status, errors, len(panes(world, session.strip()))) == (0, "", 2)
    assert "at once" in shell.ok("llm-send", "--wait", text="at once")


def use_the_rest(world, editor):
    """The chat, an approval, the review, undo, completion and the help, by keys alone."""

    def press(keys, words):
        world.type(editor, keys)
        world.until(lambda: words in world.screen(editor))

    code = world.project / "demo_cart.py"
    world.tmux("resize-window", "-t", editor, "-x", 250, "-y", 50)  # tmux 3.2 has made it 80 by 24
    press(":Llm chat\r", "# You")
    press(":LlmSend fix\r", "Allow once")
    press("\\llmy", "Changed 1 file")
    press(":Llm changes\r", "def total(cart):")
    press("q:Llm! undo\r", "I have undone")
    assert not code.exists()
    world.type(editor, ":Llm redo\r")
    world.until(lambda: "I have undone" not in world.screen(editor))  # the draft's note goes last
    assert code.exists()
    (world.project / "zebra_crossing.md").touch()
    press(":Llm prompt\r", ":w send")
    press("Go@crossing", "zebra_crossing.md")
    press("\x1c\x0e:help lazy-llm\r", "lazy-llm.txt")


def configure(world, source):
    config = world.home / ".config/nvim/init.lua"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(source)


def test_an_agent_that_is_not_installed_leaves_no_session(world, shell):
    for flags in ([], ["--detach"]):
        assert "claude is not installed" in shell.fails("lazy-llm", "-t", "claude", *flags)
    assert "no agent is installed" in shell.fails("lazy-llm", "--detach")
    world.script("codex", "exec cat")
    configure(
        world,
        "require('lazy_llm').setup({ agents = "
        "{ mine = { cmd = { './mine' } }, codex = { cmd = { 'wrapper' } } } })",
    )
    assert "'./mine' is not an executable" in shell.fails("lazy-llm", "-t", "mine")
    assert "'wrapper' is not an executable" in shell.fails("lazy-llm", "-t", "codex")
    assert world.tmux("list-sessions", "-F", "#{session_name}") == "main"


def test_options_count_though_a_manager_applies_them_only_at_the_first_require(world, shell):
    world.script("mine", "echo mine is up; exec cat")
    configure(
        world,
        """
        local root = vim.env.LAZY_LLM_ROOT
        vim.opt.runtimepath:remove(root)
        table.insert(package.loaders, function(name)
          return name == "lazy_llm" and function()
            vim.opt.runtimepath:append(root)
            local plugin = dofile(root .. "/lua/lazy_llm/init.lua")
            package.loaded.lazy_llm = plugin
            plugin.setup({ agents = { mine = { cmd = { "mine" } } } })
            return plugin
          end or nil
        end)
        """,
    )
    opened(world, shell.ok("lazy-llm", "-t", "mine").strip(), "mine is up")


def test_a_command_or_a_path_from_the_config_counts_as_installed(world, shell):
    (tools := world.home / "tools").mkdir()
    Path(world.script("wrapper", "echo wrapped; exec cat")).rename(tools / "wrapper")
    configure(
        world,
        "vim.env.PATH = vim.env.HOME .. '/tools:' .. vim.env.PATH\n"
        "require('lazy_llm').setup({ agents = { claude = { cmd = { 'wrapper' } } } })",
    )
    opened(world, shell.ok("lazy-llm", "-t", "claude", "--detach").strip(), "wrapped")


def run(*argv, cwd=None):
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def copy_of_checkout(folder):
    for name in ("lazy_llm", "lua", "plugin", "rplugin", "doc"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (
        "pyproject.toml",
        "README.md",
        ".gitignore",
        *(path.name for path in ROOT.glob("LICENSE*")),
    ):
        shutil.copy(ROOT / name, folder)
    return folder


def wheel(source):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=source)
    (built,) = (source / "dist").glob("*.whl")
    carried = {name.removeprefix("lazy_llm/runtime/") for name in zipfile.ZipFile(built).namelist()}
    assert {
        "doc/lazy-llm.txt",
        "plugin/lazy_llm.lua",
        "rplugin/python3/lazy_llm_rplugin.py",
    } <= carried
    assert {str(path.relative_to(source)) for path in source.glob("lua/**/*.lua")} <= carried
    return built


def git_url(source):
    identity = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "commit.gpgsign=false",
    ]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Everything"]):
        run("git", *command, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_install_does_the_main_job_away_from_the_checkout(world, shell, package):
    source, venv = copy_of_checkout(world.root / "source"), world.root / "venv"
    run(UV, "venv", "--no-project", "--python", sys.executable, venv, cwd=world.root)
    run(UV, "pip", "install", "--python", venv / "bin/python", package(source), cwd=world.root)
    shutil.rmtree(source)
    for name, *_ in ENTRY_POINTS:
        (world.bin / name).unlink()
        (world.bin / name).symlink_to(venv / "bin" / name)
    (world.bin / "python3").unlink()
    editor, _ = opened(world, shell.ok("lazy-llm", "-t", "demo").strip())
    send_and_pull(world, shell, editor, "installed")
    use_the_rest(world, editor)
    assert "piped" in shell.ok("llm-send", "--wait", text="piped")
    assert not [
        process
        for process in world.processes()
        if str(ROOT / "lazy_llm") in " ".join(process.cmdline())
    ]
    assert len(list(venv.glob("lib/*/site-packages/lazy_llm/runtime/doc/tags"))) == 1
