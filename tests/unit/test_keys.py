import pytest

from lazy_llm.errors import LlmError
from lazy_llm.terminals import keys


@pytest.mark.parametrize(
    ("ours", "theirs", "sent"),
    [
        ("<CR>", "return", b"\r"),
        ("<Esc>", "escape", b"\x1b"),
        ("<C-s>", "ctrl+s", b"\x13"),
        ("<M-CR>", "alt-enter", b"\x1b\r"),
        ("<C-CR>", "Ctrl+Enter", b"\x1b[13;5u"),
        ("<S-CR>", "shift+return", b"\x1b[13;2u"),
        ("<D-CR>", "cmd+enter", b"\x1b[13;9u"),
        ("<C-S-k>", "ctrl+shift+k", b"\x1b[107;6u"),
        ("<C-M-x>", "meta+ctrl+x", b"\x1b\x18"),
        ("<S-Tab>", "shift+tab", b"\x1b[Z"),
        ("<C-Up>", "ctrl+up", b"\x1b[1;5A"),
        ("<F2>", "f2", b"\x1bOQ"),
        ("<S-F12>", "shift-f12", b"\x1b[24;2~"),
        ("é", "é", "é".encode()),
        ("-", "-", b"-"),
    ],
)
def test_a_key_in_either_notation(ours, theirs, sent):
    assert keys.encode(ours) == keys.encode(theirs) == sent
    assert keys.spell(sent) == ours


def test_a_sequence():
    assert keys.sequence("<C-x>s<CR>") == b"\x18s\r"
    assert keys.sequence("ctrl+s") == b"\x13"
    assert keys.spell(b"\x1b\x1b") == "<Esc><Esc>"


@pytest.mark.parametrize("key", ["<Hyper-x>", "<Entr>", "entr", "<C->"])
def test_an_unknown_key_is_named(key):
    with pytest.raises(LlmError, match=f"'{key}' is not one key"):
        keys.sequence(key)
