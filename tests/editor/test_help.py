"""`:help lazy-llm` covers every public name."""

import re
import shutil
from pathlib import Path

from tests.harness.world import ROOT

HELP = (ROOT / "doc" / "lazy-llm.txt").read_text(encoding="utf-8")
LUA = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "lua").rglob("*.lua"))


def test_every_command_key_function_and_event_is_there(world):
    editor = world.editor()
    commands = editor.nvim.call("getcompletion", "Llm ", "cmdline")
    keys = {
        one["lhs"][1:]
        for one in editor.nvim.api.get_keymap("n")
        if re.fullmatch(" llm[^2-9]", one["lhs"])
    }
    tags = [f":{name}" for name in editor.nvim.api.get_commands({}) if name.startswith("Llm")]
    tags += [f":Llm-{name}" for name in commands] + [f"<leader>{key}" for key in keys]
    tags += [
        f"LazyLlm{name}" for name in [*re.findall(r'emit\("(\w+)",', LUA), "TurnStart", "TurnEnd"]
    ]
    words = [f"*{tag}*" for tag in tags]
    words += [f" {name}(" for name in editor.lua("return vim.tbl_keys(require('lazy_llm'))")]
    words += re.findall(r"(?<!function:)LazyLlm[A-Z]\w+", LUA)
    assert len(commands) > 20
    assert [word for word in words if word not in HELP] == []


def test_the_tags_are_those_of_the_help(world):
    """They are committed, as not every way to install makes them. `make format` renews them."""
    (world.root / "doc").mkdir()
    shutil.copy(ROOT / "doc/lazy-llm.txt", world.root / "doc")
    editor = world.editor()
    editor.command(f"helptags {world.root}/doc")
    assert (ROOT / "doc/tags").read_bytes() == (world.root / "doc/tags").read_bytes()
    editor.command("help lazy-llm")
    assert editor.buffer_name() == str(ROOT / "doc/lazy-llm.txt")


def test_every_link_leads_somewhere(world):
    editor = world.editor()
    files = [ROOT / "doc/tags", f"{editor.nvim.eval('$VIMRUNTIME')}/doc/tags"]
    tags = {
        line.split("\t")[0]
        for file in files
        for line in Path(file).read_text(encoding="utf-8").split("\n")
    }
    assert set(re.findall(r"(?<![\w`])\|([^\s|]+)\|", HELP)) - tags == set()


def test_every_function_is_public(world):
    keys = "return vim.tbl_keys((require(...)))"
    editor = world.editor()
    inner = editor.lua(keys, "lazy_llm.functions")
    assert set(editor.lua(keys, "lazy_llm")) == {"setup", *inner}
