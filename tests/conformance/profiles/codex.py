from tests.conformance.profile import (
    FAILING,
    MARKDOWN,
    Commands,
    Day,
    Profile,
    Settings,
    Shown,
)
from tests.rig.script import EDITED, NEW, OLD

VIM = """\
[tui]
vim_mode_default = true
animations = false
theme = "dracula"
status_line = ["thread-title", "run-state", "current-dir", "model-with-reasoning", "context-used"]
terminal_title = ["run-state", "project-name"]
"""
# The profile overrides the config, and an argument overrides both.
KEYS = """\
[tui]
status_line = []
terminal_title = []

[tui.keymap]
editor.insert_newline = "enter"
composer.submit = "f6"
chat.interrupt_turn = "f7"
approval = { approve = "ctrl-y", decline = "y" }
list = { accept = "f8", cancel = "f10", move_down = "ctrl-n" }
"""
WORK = '\ufeff[tui.keymap.composer]\r\nsubmit = ["ctrl-enter", "leader s"]\r\n'

PATCH = f"*** Begin Patch\n*** Update File: {EDITED}\n@@\n-{OLD}\n+{NEW}\n*** End Patch"
ESCALATED = {"sandbox_permissions": "require_escalated", "justification": "To look"}

PROFILE = Profile(
    name="codex",
    images="exact",
    permission="Would you like to run the following command?",
    deny="\x1b",
    clear="/clear",
    compact="/compact",
    exit="/exit",
    resume=("resume", "--last"),
    trust="Trust and continue",
    accept_trust=(("\r", "› 1. Trust and continue"),),
    question_tools=((), ("-m", "rig-model", "--enable", "default_mode_request_user_input")),
    multi_select=False,
    # Two picks in the blocking tool's dialog; after the async one, a prompt in place of an answer.
    settle_question=(("1", "Which database"), ("1\r", "Which checks")),
    unattended=Settings(
        "to-dos",
        {".codex/config.toml": "tools.update_plan.enabled = true\n"},
        arguments=("-a", "never", "-s", "danger-full-access"),
    ),
    settings=(
        Settings(
            "vim", {".codex/config.toml": VIM}, in_normal_mode=lambda screen: "NORMAL" in screen
        ),
        Settings(
            "rebound",
            {".codex/config.toml": KEYS, ".codex/work.config.toml": WORK},
            arguments=("-p", "work", "-c", "tui.keymap.chat.interrupt_turn=f9", "--no-alt-screen"),
        ),
    ),
    modes=("read-only", "full-access", "auto", "default", "plan"),
    model="gpt-",
    steers=True,
    resumes_in_place=True,
    skips={"test_ctrl_z_without_a_shell_does_not_strand_it": "it carries on by itself"},
    day=Day(
        ["apply_patch", PATCH],
        ["exec_command", {"cmd": FAILING, **ESCALATED}],
        ("/model", "Select Model"),
        ("--sandbox", "read-only"),
    ),
    commands=Commands(
        "$ship",
        "project skill",
        {".agents/skills/ship/SKILL.md": MARKDOWN.replace("---\n", "---\nname: ship\n", 1)},
        "Ship it to",
        ("$polish", ".agents"),
        "/model",
    ),
    menu=Shown("/status", ("Session status", "Token usage")),
)
