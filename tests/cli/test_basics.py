import re
import subprocess
import sys

import pytest

from lazy_llm import __version__
from tests.harness import records
from tests.harness.commands import ENTRY_POINTS
from tests.harness.world import ROOT

# Each would add a tenth or more to a pull.
HEAVY = {
    *("pydantic", "pydantic_core", "watchdog", "markdown_it", "hyperscan", "pygments"),
    *("tomlkit", "json5", "ruamel.yaml", "dotenv", "importlib.metadata", "logging"),
    *("lazy_llm.session.session", "lazy_llm.delivery.events"),
    *(["psutil"] if sys.platform == "linux" else []),
}


def imported(shell, *argv):
    process = shell.start(*argv, env=shell.env | {"PYTHONPROFILEIMPORTTIME": "1"})
    _, output, errors = shell.finish(process, "")
    return output, set(re.findall(r"\| +([\w.]+)$", errors, re.MULTILINE))


@pytest.mark.parametrize("name", [name for name, *_ in ENTRY_POINTS])
def test_help_and_version_import_no_dependency(shell, name):
    output, modules = imported(shell, name, "--help")
    assert output.startswith(f"usage: {name}")
    assert "argparse" in modules
    assert not modules & {"pynvim", "pydantic", "psutil", "markdown_it"}
    assert shell.ok(name, "--version") == f"{name} {__version__}\n"
    assert "usage:" in shell.fails(name, "--no-such-flag", status=2)


@pytest.mark.parametrize(
    "argv", [["llm-pull"], ["llm-send"], ["llm-state", "list"], ["lazy-llm", "-d", "missing"]]
)
def test_no_command_imports_pynvim(shell, argv):
    _, modules = imported(shell, *argv)
    assert "lazy_llm.agents.registry" in modules
    assert not modules & {"pynvim", "markdown_it"}


def test_a_pull_imports_nothing_heavy(shell):
    shell.ok("llm-send", "-t", "demo", "--wait", text="hello")
    output, modules = imported(shell, "llm-pull")
    assert "Demo reply 1" in output
    assert not modules & HEAVY


def test_no_adapter_imports_anything_heavy():
    code = (
        "import sys; from lazy_llm.agents import registry; "
        "[manifest.load() for manifest in registry.MANIFESTS.values()]; print(*sys.modules)"
    )
    modules = set(
        subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    )
    assert "lazy_llm.agents.pi.adapter" in modules
    assert not modules & HEAVY


def test_a_closed_pipe_is_quiet(world, shell):
    records.claude(world, "long-one", [("hello", "line\n" * 100_000)])
    process = shell.start("llm-pull", "-t", "long-one")
    assert process.stdout.readline() == "line\n"
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)


def test_closed_streams_are_no_error(world, shell):
    records.claude(world, "earlier", [("hello", "there")])
    world.script("closed", '"$@" <&- >&-')
    assert shell.ok("closed", "llm-pull", "-t", "earlier") == ""
    assert "the prompt is empty" in shell.fails("closed", "llm-send")


def test_output_is_utf_8_in_any_locale(world, shell):
    records.claude(world, "accents", [("hello", "café 日本語")])
    env = shell.env | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert shell.ok("llm-pull", "-t", "accents", env=env) == "café 日本語\n"


def test_records_are_read_without_tmux(world, shell):
    records.claude(world, "earlier", [("hello", "there")])
    (world.bin / "tmux").unlink()
    assert shell.ok("llm-pull", "-t", "earlier", env=world.env) == "there\n"
    assert "tmux is not installed" in shell.fails("llm-pull", env=world.env)
    assert "tmux is not installed" in shell.fails("llm-send", text="kept", env=world.env)
    assert "kept" in shell.ok("llm-state", "list", env=world.env)
