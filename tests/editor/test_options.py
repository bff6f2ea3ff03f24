"""Whatever repeats an option's declaration agrees with it."""

import re

import pytest

from lazy_llm.config import Config
from tests.harness.world import ROOT


@pytest.fixture
def editor(world):
    return world.editor(options=None)


@pytest.fixture
def declared(editor):
    return editor.lua("return require('lazy_llm.config').declared")


def for_host(editor):
    return editor.lua("return require('lazy_llm.host').options()")


def test_the_help_shows_every_option_at_its_default(editor, declared):
    manual = (ROOT / "doc/lazy-llm.txt").read_text(encoding="utf-8")
    shown = re.search(r"These are the defaults: >lua\n.*?setup\((.*?)\)\n<", manual, re.DOTALL)[1]
    assert set(re.findall(r"^ {6}(\w+) = ", shown, re.MULTILINE)) == set(declared)
    assert editor.lua(f"return {shown}") == editor.lua("return require('lazy_llm.config').defaults")


def test_the_type_names_every_option(declared):
    source = (ROOT / "lua/lazy_llm/config_types.lua").read_text(encoding="utf-8")
    fields = re.search(r"@class lazy_llm.Options\n(.*?)\n\n", source, re.DOTALL)[1]
    assert set(re.findall(r"@field (\w+)", fields)) == set(declared)


def test_python_has_the_same_options_and_defaults(editor, declared):
    python = Config().model_dump()
    assert {name for name, option in declared.items() if option.get("host")} == set(python)
    assert for_host(editor) == {
        name: value for name, value in python.items() if value not in (None, {})
    }


def test_the_host_gets_only_its_own_options_and_a_bad_one_at_its_default(editor):
    defaults = for_host(editor)
    editor.lua(
        "require('lazy_llm').setup({ log_level = 'debug', reload = false, split = { size = 30 } })"
    )
    assert for_host(editor) == defaults | {
        "log_level": "debug",
        "split": {"side": "right", "size": 30},
    }
    editor.lua("require('lazy_llm').setup({ log_level = 'loud' })")
    assert "log_level" in editor.wait_kind("option.invalid")
    assert for_host(editor) == defaults
