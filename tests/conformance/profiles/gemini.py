import json
import re

from lazy_llm.agents.gemini.adapter import Gemini
from tests.conformance.profile import (
    CHANGE,
    FAILING,
    Commands,
    Day,
    Profile,
    Settings,
    Shown,
)


def settings_file(general=(), **sections):
    """With what the rig needs, as it leaves a file that exists alone."""
    quiet = {"enableAutoUpdate": False, "enableAutoUpdateNotification": False}
    needed = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    text = json.dumps(needed | {"general": quiet | dict(general)} | sections, indent=2)
    return {".gemini/settings.json": f"// mine\n{text}\n"}


KEYS = """[
  // Enter is for new lines
  {"command": "-input.submit", "key": "enter"},
  {"command": "input.newline", "key": "enter"},
  {"command": "-input.newline", "key": "ctrl+enter"},
  {"command": "input.submit", "key": "Ctrl+Enter"},
  {"command": "-basic.cancel", "keys": ["escape", "ctrl+["]},
  {"command": "basic.cancel", "key": "ctrl+q"},
  {"command": "-basic.confirm", "key": "enter"},
  {"command": "basic.confirm", "key": "f2"},
  {"command": "-nav.dialog.down", "key": "down"},
  {"command": "nav.dialog.down", "key": "ctrl+n"},
  {"command": "-edit.deleteLeftAll", "key": "ctrl+u"}
]
"""
VIM = Settings(
    "vim",
    settings_file(
        {"vimMode": True},
        ui={
            "theme": "Dracula",
            "hideWindowTitle": True,
            "showSpinner": False,
            "loadingPhrases": "all",
            "customWittyPhrases": [
                "● 1. Allow once > ✦ (esc) and a good deal more than fits beside it"
            ],
            "collapseDrawerDuringApproval": False,
        },
    ),
    in_normal_mode=lambda screen: "[NORMAL]" in screen,
)
REBOUND = Settings(
    "rebound",
    {".gemini/keybindings.json": KEYS}
    | settings_file(
        {"defaultApprovalMode": "auto_edit"},
        ui={
            "useAlternateBuffer": True,
            "useBackgroundColor": False,
            "dynamicWindowTitle": False,
            **dict.fromkeys(("hideFooter", "hideBanner", "hideTips"), True),
        },
    ),
)

PROFILE = Profile(
    name="gemini",
    attaches=True,
    images="exact",
    permission="Allow execution of",
    deny="\x1b",
    clear="/clear",
    compact="/compress",
    exit="/quit",
    resume=("--resume",),
    trust="Do you trust the files",
    accept_trust=(("\r", "● 1. Trust folder"),),
    enter_lags=True,
    unattended=Settings("to-dos", arguments=("--yolo", "-m", "gemini-2.5-pro")),
    modes=("auto_edit", "yolo", "plan"),
    model="Auto",
    settings=(VIM, REBOUND),
    skips={"test_ctrl_z_without_a_shell_does_not_strand_it": "Ctrl-Z is its undo"},
    day=Day(
        ["replace", CHANGE | {"instruction": "Renew"}],
        ["run_shell_command", {"command": f"touch .git/x; {FAILING}"}],
        ("/model", "Select Model"),
    ),
    commands=Commands(
        "/git:ship",
        "project",
        {
            ".gemini/commands/git/ship.toml": (
                'description = "Ship it"\nprompt = "Ship it to {{args}}"\n'
            )
        },
        "Ship it to",
        ("/polish", ".gemini"),
        "/model",
    ),
    menu=Shown("/model", ("Select Model", "Esc to")),
    printout=Shown("/stats", ("Session Stats", "Wall Time")),
)


def record(world, folder, scrub):
    """Only its tag tells the context that Gemini CLI adds from a prompt, so the tag stays."""
    text = next(Gemini.archive(world.project, world.env)).source.read_text(encoding="utf-8")
    text = re.sub(r'(?<=<session_context>)(\\.|[^"\\])*', "(removed)", text)
    text = re.sub(r'(?<="description":")(\\.|[^"\\])*', "(removed)", text)
    (folder / "transcript.jsonl").write_text(scrub(text), encoding="utf-8")
