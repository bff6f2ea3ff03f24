import json

from tests.conformance.profile import FAILING, Commands, Day, Profile, Settings, Shown
from tests.rig.script import EDITED, NEW, OLD


def settings_file(**sections):
    return {".qwen/settings.json": f"// mine\n{json.dumps(sections, indent=2)}\n"}


DEFAULTS = Settings("defaults", env={"RIG_DEFAULTS": "1"})
VIM = Settings(
    "vim",
    settings_file(
        general={"vimMode": True},
        ui={
            "hideWindowTitle": True,
            "useTerminalBuffer": False,
            "customWittyPhrases": ["› 1. Yes, allow once > and a good deal more than fits"],
            "statusLine": {"type": "command", "command": "echo '> plan mode · mine'"},
        },
    ),
    in_normal_mode=lambda screen: "-- NORMAL --" in screen,
)

PROFILE = Profile(
    name="qwen",
    attaches=True,
    images="recoded",
    permission="Allow execution of",
    deny="\x1b",
    clear="/clear",
    compact="/compress",
    exit="/quit",
    resume=("--continue",),
    trust="Do you trust this folder",
    accept_trust=(("\r", "› 1. Trust folder"),),
    unattended=Settings(
        "to-dos", settings_file(tools={"todoWrite": {"enabled": True}}), arguments=("--yolo",)
    ),
    modes=("auto-edit", "auto", "yolo", "plan"),
    model="main",
    steers=True,
    resumes_in_place=True,
    settings=(DEFAULTS, VIM),
    skips={"test_ctrl_z_without_a_shell_does_not_strand_it": "Ctrl-Z is its undo"},
    day=Day(
        # Its edit tool takes only an absolute path, but it makes an edit of this too.
        ["run_shell_command", {"command": f"sed -i 's/{OLD}/{NEW}/' {EDITED}"}],
        ["run_shell_command", {"command": f"touch .git/x; {FAILING}"}],
        ("/model", "Select Model"),
        mention=f"@{EDITED} ",
    ),
    commands=Commands(
        "/git:ship",
        "project",
        {".qwen/commands/git/ship.md": "---\ndescription: Ship it\n---\nShip it to {{args}}\n"},
        "Ship it to",
        ("/polish", ".qwen"),
        "/model",
    ),
    menu=Shown("/model", ("Select Model", "Esc to")),
    printout=Shown("/status", ("Qwen Code", "Memory Usage")),
)
