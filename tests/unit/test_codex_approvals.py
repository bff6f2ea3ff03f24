"""From Codex's approval dialog and its rollout to a request."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lazy_llm.agents.codex import options, permission, scripts
from lazy_llm.agents.codex.binding import Binding
from lazy_llm.agents.codex.folder import Folder
from lazy_llm.api import FileEdit, LlmError, Screen, ShellCommand
from lazy_llm.questions.envelope import edits
from tests.unit.test_codex import ONE, THREE, TWO, event, read, task, write
from tests.unit.test_codex_settings import keymap

OPTIONS = (
    "\n\n› 1. Yes, proceed (y)\n  2. Yes, and don't ask again for {} (a)\n"
    "  3. No, and tell Codex what to do differently (esc)\n\n"
    "  Press enter to confirm or esc to cancel"
)


def envelope(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def add(name, line):
    return envelope(f"*** Add File: {name}", f"+{line}")


def record(kind, call_id="1", **fields):
    return {"type": "response_item", "payload": {"type": kind, "call_id": call_id, **fields}}


def script(text, call_id="1"):
    return record("custom_tool_call", call_id, name="exec", input=text)


def patching(*patches):
    return "\n".join(f"await tools.apply_patch({json.dumps(one)});" for one in patches)


def rollout(home, *records, thread=ONE, **header):
    return read(write(home, thread, task("go", *records)[:-1], **header))


def edit_dialog(*paths, before=""):
    places = "".join(f"\n  Destination: {path}" for path in paths)
    body = f"{before}  Description: Apply proposed file edits{places}"
    return Screen.of(
        f"  Would you like to make the following edits?\n\n{body}{OPTIONS.format('these files')}"
    )


def command_dialog(line):
    rule = OPTIONS.format(f"commands that start with `{line}`")
    return Screen.of(f"  Would you like to run the following command?\n\n  $ {line}{rule}")


def test_a_patch_gives_an_edit_for_each_file_or_none():
    text = envelope(
        *("*** Add File: new", "+one", "+"),
        "*** Delete File: ../old",
        *("*** Update File: a b", "*** Move to: /else/c", "-x", "+y", "*** End of File"),
    )
    assert edits(text, "/p/q") == (
        FileEdit("/p/q/new", content="one\n\n"),
        FileEdit("/p/old", deleted=True),
        FileEdit("/p/q/a b", patch="@@\n-x\n+y\n*** End of File\n", moved_to="/else/c"),
    )
    for odd in ("*** Copy File: a", "*** Add File: a\nbare", "*** Delete File: a\n+x"):
        assert edits(envelope("*** Add File: fine", odd), "/p") == ()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r"""tools.t({cmd: 'a\'\x41\u{42}\n)', tty: true,})""", {"cmd": "a'AB\n)", "tty": True}),
        ("const cmd = `a\nb`\nawait tools.t({cmd}) // tools.u()", {"cmd": "a\nb"}),
        ('const p = "a"; tools.t(p)', "a"),
        ('const p = "a" + b; tools.t(p)', None),
        ('let p = "a"; p += b; tools.t(p)', None),
        ('const p = "a"; { const p = b(); tools.t(p) }', None),
        ('const p = "a"; all.map(p => tools.t(p))', None),
        ('tools.t("a".replace(b, c))', None),
        ("tools.t(`a${b}`)", None),
        ("tools.t(String.raw`a`)", None),
        ('tools.t({cmd: "a", ...more})', None),
    ],
)
def test_only_an_input_that_is_spelt_out_is_read(text, value):
    assert scripts.calls(text) == [("t", value)]


@given(st.lists(st.sampled_from([*"\"'`\\(){},:=;u", "tools.t(", "const a", "\\u{fffffff}"])))
def test_any_script_is_read(parts):
    assert all(tool.isidentifier() for tool, _ in scripts.calls("".join(parts)))


def test_of_patches_to_one_file_the_one_that_asks_is_shown_or_none(tmp_path):
    def shown(*records):
        found = permission.request(edit_dialog("/project/a"), [rollout(tmp_path, *records)])
        return found and (found.edits[0].content if found.edits else found.detail)

    one, two = add("a", "1"), add("a", "2")
    made = event("item_completed", item={"type": "FileChange", "changes": {"/project/a": {}}})
    failed = record("custom_tool_call_output", output="Script failed")
    assert shown(script(patching(add("sub/a", "0"), one, two))) == "1\n"
    assert shown(script(patching(one, two)), made) == "2\n"
    assert shown(script(patching(one)), failed, script(patching(two), "2")) == "2\n"
    assert shown(script(patching(one)), script(patching(two), "2")) is None
    assert shown(script(either := f"if (x) {patching(one, two)}")) == either
    running = record("custom_tool_call_output", output="Script running with cell ID 1")
    assert shown(script(patching(one)), running) == "1\n"


def test_a_patch_that_is_computed_is_shown_as_its_script(tmp_path):
    text = f"await tools.apply_patch({json.dumps(add('a', '1'))}.replace(x, y))"
    found = permission.request(edit_dialog("/project/a"), [rollout(tmp_path, script(text))])
    assert (found.detail, found.edits) == (text, ())


def test_paths_are_from_the_folder_of_the_turn_and_of_the_command(tmp_path):
    moved = {"type": "turn_context", "payload": {"cwd": "/moved"}}

    def shown(screen, **arguments):
        call = script(f"await tools.exec_command({json.dumps(arguments)})")
        return permission.request(screen, [rollout(tmp_path, moved, call)])

    line = f"cd b && apply_patch <<'EOF'\n{add('c', '1')}\nEOF"
    assert shown(edit_dialog("/moved/a/b/c"), cmd=line, workdir="a").edits[0].content == "1\n"
    found = shown(command_dialog("ls"), cmd="ls", workdir="a", shell="zsh", yield_time_ms=1)
    assert (found.command, found.notes) == (ShellCommand("ls", "/moved/a"), ("shell: zsh",))
    assert found.offers == ()


def test_a_subagent_is_told_by_its_name(tmp_path):
    main = rollout(tmp_path, script(patching(add("a", "main"))))
    scout = rollout(
        tmp_path, script(patching(add("a", "sub")), "2"), thread=TWO, agent_path="/root/s"
    )
    screen = edit_dialog("/project/a", before="  Thread: /root/s\n\n")
    found = permission.request(Screen.of(screen.text + " or o to open thread"), [main, scout])
    assert (found.edits[0].content, found.takes_reason) == ("sub\n", False)
    assert found.notes == ("Thread: /root/s",)
    assert permission.request(edit_dialog("/project/a"), [main, scout]) is None


def test_only_the_subagents_of_this_conversation_count(tmp_path):
    main = rollout(tmp_path)
    for thread, parent in ((TWO, ONE), (THREE, TWO.replace("7274", "7275"))):
        rollout(tmp_path, thread=thread, thread_source="subagent", session_id=parent)
    assert [one.id for one in Binding(Folder(tmp_path), 0).subagents(main)] == [TWO]


def test_an_offer_is_taken_only_by_a_key_that_is_sure(tmp_path):
    files = edit_dialog("/a")
    assert options.key(files, keymap(tmp_path, ""), True, "files") == b"2"
    assert options.key(files, keymap(tmp_path, "approval.decline = '2'"), True, "files") == b"a"
    with pytest.raises(LlmError):
        options.key(command_dialog("ls"), keymap(tmp_path, ""), True, "files")
