"""What may happen just before or after the Enter. No real agent can be timed so exactly."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from lazy_llm.agents.base import Seat
from lazy_llm.agents.opencode.agent import OpenCode
from lazy_llm.agents.registry import Spec
from lazy_llm.config import AgentOptions
from lazy_llm.delivery.events import Delivered, Failed
from lazy_llm.errors import LlmError
from lazy_llm.link import courier
from lazy_llm.link.attachment import Attachment
from lazy_llm.terminals import keys
from tests.harness.fixtures import screens

DRAFT, BUSY, PERMISSION = (screens("opencode", name)[0] for name in ("draft", "busy", "permission"))
PASTED = replace(DRAFT, lines=[line.replace("half a thought", "[Pasted ~3 lines]") for line in DRAFT.lines])
TORN = replace(DRAFT, lines=DRAFT.lines[:5])


def errand(folder, pressed, *shown, suspends=False):
    """The screens show in turn, and BUSY once a key is pressed."""
    attachment, left = Attachment(Spec("opencode", AgentOptions()), folder, lambda: None), list(shown)

    def screen():
        attachment.wake()
        return BUSY if pressed else left.pop(0)

    def running():
        return not (suspends and pressed)

    process = SimpleNamespace(alive=lambda: True, in_foreground=running, cwd=Path, started_at=float, argv=list)
    shell = SimpleNamespace(leads_terminal=lambda: True)
    attachment.terminal = SimpleNamespace(root=shell, screen=screen, paste=lambda text: None, press=pressed.append)
    attachment.terminal.reads_lines = lambda: False
    env = {"OPENCODE_DB": str(folder / "none.db")}
    attachment.agent = OpenCode(Seat(process, attachment.terminal, AgentOptions(), folder, env, attachment.wake))
    attachment.agent.expect = lambda text: lambda: bool(pressed) and running()
    return courier.Errand(attachment, attachment.agent, SimpleNamespace(kind="text", text="a\nb\nc"), force=False)


def test_the_space_after_a_folded_paste_is_erased_all_the_same(tmp_path):
    pressed = []
    assert errand(tmp_path, pressed, PASTED, TORN, TORN, PASTED).run() == Delivered()
    assert pressed == [keys.BACKSPACE + OpenCode.submit_key]


def test_a_dialog_behind_the_torn_screen_gets_no_enter(tmp_path):
    pressed = []
    with pytest.raises(LlmError, match="a dialog opened"):
        errand(tmp_path, pressed, PASTED, TORN, PERMISSION).run()
    assert pressed == []


def test_an_agent_that_is_suspended_at_the_enter_has_not_taken_the_prompt(tmp_path, monkeypatch):
    monkeypatch.setattr(courier, "RECORD_SECONDS", 0.01)
    monkeypatch.setattr(courier, "CONFIRM_SECONDS", 0.05)
    monkeypatch.setattr(OpenCode, "stall_seconds", 0.0)
    assert isinstance(errand(tmp_path, [], PASTED, PASTED, suspends=True).run(), Failed)
