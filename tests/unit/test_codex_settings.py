"""Codex's config: reading its layers and keys, and adding the thread's id to its title."""

import os

import pytest

from lazy_llm.agents.codex import options, setup
from lazy_llm.agents.codex.adapter import Codex
from lazy_llm.agents.codex.keymap import Keymap
from lazy_llm.agents.codex.settings import Settings
from lazy_llm.errors import LlmError
from lazy_llm.terminals.base import Screen

TITLE = 'terminal_title = ["activity", "thread-title", "project-name", "thread-id"]'
SCATTERED = "[[skills.config]]\na = 1\n[[x]]\n[b]\n[[x]]\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "[tui]\nTITLE\n"),
        ('\ufeffmodel = "m"\r\n[a]\r\n', '\ufeffmodel = "m"\r\n[a]\r\n\r\n[tui]\r\nTITLE\r\n'),
        (
            "[tui] # mine\nx = 1\n\n# about b\n[b]\n",
            "[tui] # mine\nx = 1\nTITLE\n\n# about b\n[b]\n",
        ),
        ("[tui]", "[tui]\nTITLE\n"),
        ("tui.x = 1\n[a]\n", "tui.x = 1\ntui.TITLE\n[a]\n"),
        ("tui = {x = 1, y = 2}\n", "tui = {x = 1, y = 2, TITLE}\n"),
        ("[tui.keymap]\n", "[tui]\nTITLE\n\n[tui.keymap]\n"),
        ('["tui"]\n"terminal_title" = [\'a\']', '["tui"]\n"terminal_title" = [\'a\', "thread-id"]'),
        (
            '[tui]\r\nterminal_title = [\r\n  "a", # "thread-id" ]\r\n]\r\n',
            '[tui]\r\nterminal_title = [\r\n  "a", # "thread-id" ]\r\n  "thread-id",\r\n]\r\n',
        ),
        ("tui.terminal_title = []", 'tui.terminal_title = ["thread-id"]'),
        (
            "[profiles.a.tui]\nterminal_title = []\n",
            "[profiles.a.tui]\nterminal_title = []\n\n[tui]\nTITLE\n",
        ),
        ('x = """\n[tui]\n"""\n', 'x = """\n[tui]\n"""\n\n[tui]\nTITLE\n'),
        (SCATTERED, SCATTERED + "\n[tui]\nTITLE\n"),
        ("[[x]]\n[tui]\na = 1\n[[x]]\nb = 2\n", "[[x]]\n[tui]\na = 1\nTITLE\n[[x]]\nb = 2\n"),
    ],
)
def test_setup_adds_the_id_to_the_title_and_keeps_the_rest(before, after):
    changed = setup.with_thread_id(before)
    assert changed == after.replace("TITLE", TITLE)
    assert setup.with_thread_id(changed) == changed


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a = 1\nb = \n", "line 2"),
        (b"a = '\xff'", "utf-8"),
        (b"tui = 1", "not a table"),
        (b"a=1\na=2", '"a"'),
    ],
)
def test_setup_leaves_an_invalid_config_alone(tmp_path, data, cause):
    (tmp_path / "config.toml").write_bytes(data)
    with pytest.raises(LlmError, match=f"config.toml .*left alone.*{cause}"):
        Codex.setup({"CODEX_HOME": str(tmp_path)})


def test_a_launch_overrides_the_title_only_where_it_must_and_can(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    (tmp_path / "own.config.toml").write_text('tui.terminal_title = ["model"]')
    (tmp_path / "plain.config.toml").write_text('model = "m"')

    def added(*command):
        return Codex.launch(command, True).argv[len(command) :]

    assert added("codex")[0] == added("bash", "wrapper", "-c", "a=b")[0] == "-c"
    assert added("codex", "-p", "own") == ["-c", 'tui.terminal_title=["model","thread-id"]']
    assert added("codex", "agents") == added("fish", "-ic", "cx") == []
    files = Codex.setup(os.environ)
    assert [path.name for path in files] == ["config.toml", "own.config.toml"]
    for path, text in files.items():
        path.write_text(text)
    assert added("codex") == added("codex", "-p", "own") == []


def test_each_layer_overrides_the_one_before(tmp_path):
    project = tmp_path / "project"
    for name in (".git", ".codex", "deep/.codex"):
        (project / name).mkdir(parents=True)
    files = {"config": "user", "work.config": "work", "project/.codex/config": "root"}
    for name, theme in (files | {"project/deep/.codex/config": "deep"}).items():
        (tmp_path / f"{name}.toml").write_text(f'\ufefftui.theme = "{theme}"\r\n', encoding="utf-8")

    def theme(*arguments):
        return Settings(tmp_path, ["codex", *arguments], project).tui("theme")

    assert [theme(), theme("-pwork"), theme("--profile=work"), theme("--", "-pwork")] == [
        "user",
        "work",
        "work",
        "user",
    ]
    with open(tmp_path / "config.toml", "a") as file:
        file.write(f'projects."{project}".trust_level = "trusted"')
    assert [theme("-p", "work"), theme("-C", "deep")] == ["root", "deep"]
    assert [theme("-c", "tui.theme=bare"), theme("--config", "tui={theme='a'}")] == ["bare", "a"]


def keymap(home, text):
    (home / "config.toml").write_text(f"[tui.keymap]\n{text}")
    return Keymap(Settings(home, ["codex"]))


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("", b"\r"),
        ("global.submit = 'Ctrl-S'", b"\x13"),
        ("global.submit = 'f1'\ncomposer.submit = 'page-down'", b"\x1b[6~"),
        ("composer.submit = ['ctrl-enter', 'alt-enter']", b"\x1b\r"),
        ("composer.submit = ['f24', 'shift-enter']", b"\x1b[13;2u"),
        ("composer.submit = 'leader s'\nglobal.leader = 'ctrl-q'", b"\x11s"),
    ],
)
def test_the_submit_key(tmp_path, text, key):
    assert keymap(tmp_path, text).key("composer.submit") == key


def test_an_unbound_key_is_named(tmp_path):
    with pytest.raises(LlmError, match=r"tui\.keymap\.composer\.submit"):
        keymap(tmp_path, "composer.submit = []").key("composer.submit")


@pytest.mark.parametrize(
    ("text", "yes", "no", "pressed"),
    [
        ("", "y", "esc", [b"1", b"\x1b"]),
        ("", "y", "1", [b"y", b"\x1b"]),
        ("approval.decline = ['n', '1']", "a", "n", [b"a", b"\x1b"]),
        ("approval.approve = 'esc'", "esc", "n", [b"1", b"2"]),
    ],
)
def test_no_key_that_has_another_use_answers_a_permission(tmp_path, text, yes, no, pressed):
    screen = Screen.of(
        f"  Would you like to run the following command?\n\n  $ ls\n\n› 1. Yes, proceed ({yes})\n"
        f"  2. No, and tell Codex what to do differently ({no})"
    )
    assert [
        options.key(screen, keymap(tmp_path, text), allow) for allow in (True, False)
    ] == pressed
