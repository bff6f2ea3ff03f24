from tests.conformance.profile import (
    FAILING,
    Commands,
    Day,
    Profile,
    Settings,
    Shown,
)
from tests.rig.script import EDITED, NEW, OLD

VIM = Settings(
    "vim-multiline-dark",
    files={
        ".aider.conf.yml": "\ufeff# mine\r\n'vim': yes\r\nmultiline: true\r\ndark-mode: true\r\n"
        "edit-format: diff-fenced\r\nchat-history-file: >-\r\n  notes/my chat.md\r\n",
    },
    arguments=("--notifications", "--notifications-command", "true"),
    in_normal_mode=lambda screen: True,  # only the cursor's shape shows it
)
DOTENV = Settings(
    "dotenv-vim-colours",
    files={
        ".env": 'LOGS=${HOME}/logs\nexport AIDER_CHAT_HISTORY_FILE="${LOGS}/aider.md" # tidy\n'
        "AIDER_VIM=true\nAIDER_NOTIFICATIONS=true\nAIDER_USER_INPUT_COLOR='#888888'\n",
    },
    arguments=(
        "--watch-files",
        "--show-diffs",
        "--code-theme",
        "solarized-dark",
        "--notifications-command",
        "false",
    ),
    in_normal_mode=lambda screen: True,
)

PROFILE = Profile(
    name="aider",
    images="exact",
    permission="Run shell command?",
    deny="n\r",
    clear="/clear",
    # Aider summarises by itself and has no command for it, so one that starts no turn stands in.
    compact="/tokens",
    exit="/exit",
    resume=("--restore-chat-history",),
    question_tools=(),
    unattended=Settings("file", arguments=("steps.txt", "--no-auto-commits")),
    settings=(VIM, DOTENV),
    modes=("architect", "ask"),
    model="openai/main",
    skips={
        "test_a_send_waits_at_the_trust_dialog": "it has no trust dialog",
        "test_ctrl_z_without_a_shell_does_not_strand_it": "it carries on by itself",
    },
    day=Day(
        f"{EDITED}\n```\n<<<<<<< SEARCH\n{OLD}\n=======\n{NEW}\n>>>>>>> REPLACE\n```",
        f"```bash\n{FAILING}\n```",
        None,  # it has no menus: all that it asks comes as our own dialog
    ),
    commands=Commands("/ask", "built-in", {}, "", None, None),
    printout=Shown("/tokens", ("context window usage", "tokens max")),
)


def record(world, folder, scrub):
    history = (world.project / ".aider.chat.history.md").read_text(encoding="utf-8")
    (folder / "transcript.md").write_text(scrub(history), encoding="utf-8")
