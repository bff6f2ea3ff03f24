import json

from tests.conformance.profile import (
    CHANGE,
    FAILING,
    MARKDOWN,
    Commands,
    Day,
    Profile,
    Settings,
    Shown,
)

STATUS_LINE = "echo '· esc to interrupt'; echo ────────────────────────────────"
VIM = Settings(
    "vim",
    files={
        ".claude/settings.json": json.dumps(
            {
                "editorMode": "vim",
                "statusLine": {"type": "command", "command": STATUS_LINE},
                "spinnerVerbs": {"mode": "replace", "verbs": ["Esc to cancel"]},
            }
        )
    },
    arguments=("--name", "fix-auth-token-refreshing-" * 5),
    in_normal_mode=lambda screen: "-- INSERT --" not in screen,
)
BINDINGS = {
    "enter": "chat:newline",
    "ctrl+x ctrl+s": "chat:submit",
    "escape": None,
    "ctrl+q": "chat:cancel",
    "shift+tab": None,
    "ctrl+y": "chat:cycleMode",
}
REBOUND = Settings(
    "rebound",
    files={
        ".claude/keybindings.json": "\ufeff"
        + json.dumps({"bindings": [{"context": "Chat", "bindings": BINDINGS}]}),
        ".claude/settings.json": json.dumps({"tui": "default", "theme": "light-ansi"}),
    },
)

PROFILE = Profile(
    name="claude",
    attaches=True,
    images="exact",
    permission="Do you want to proceed?",
    deny="\x1b",
    clear="/clear",
    compact="/compact",
    exit="/exit",
    resume=("--continue",),
    trust="Trust this folder?",
    # End, as Down wraps. It goes with Enter too, in case the choice has just gone back to No.
    accept_trust=(("\x1b[F", "❯ No, exit"), ("\x1b[F\r", "❯ Yes, I trust")),
    tab="    ",
    needs_setup=True,
    unattended=Settings(
        "to-dos",
        env={"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1", "CLAUDE_CODE_ENABLE_TASKS": "0"},
        arguments=("--allowedTools", "Bash,Edit"),
    ),
    modes=("accept-edits", "auto", "manual", "plan"),
    model="Opus",
    steers=True,
    resumes_in_place=True,
    settings=(VIM, REBOUND),
    day=Day(
        ["Edit", CHANGE],
        ["Bash", {"command": f"touch .git/x; {FAILING}"}],
        ("/model", "Select model"),
    ),
    commands=Commands(
        "/git:ship",
        "project",
        {".claude/commands/git/ship.md": MARKDOWN},
        "Ship it to",
        ("/polish", ".claude"),
        "/model",
    ),
    menu=Shown("/model", ("Select model", "to cancel")),
    printout=Shown("/context", ("Context usage", "Free space")),
)
