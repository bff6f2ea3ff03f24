import json

from lazy_llm.agents.copilot.adapter import Copilot
from tests.conformance.profile import FAILING, MARKDOWN, Commands, Day, Profile, Settings, Shown
from tests.rig.script import EDITED, NEW, OLD


def settings_file(**settings):
    return {".copilot/settings.json": json.dumps(settings)}


VIM = Settings(
    "vim",
    settings_file(
        editorMode="vim",
        theme="high-contrast",
        updateTerminalTitle=False,
        compactPaste=False,
        tabs={"enabled": False},
        footer={"showCustom": True, "showContextWindow": True},
        statusLine={"type": "command", "command": "echo '● Working esc esc interrupt'"},
    ),
    env={"COLORTERM": "truecolor"},
    in_normal_mode=lambda screen: "-- NORMAL" in screen,
)
READER = Settings("reader", settings_file(screenReader=True, logLevel="none"))

PROFILE = Profile(
    name="copilot",
    images="exact",
    permission="Do you want to run",
    deny="\x1b",
    clear="/clear",
    compact="/compact",
    exit="/exit",
    resume=("--continue",),
    trust="Confirm folder trust",
    accept_trust=(("\r", "❯ 1. Yes"),),
    tab="    ",
    unattended=Settings("all", arguments=("--allow-all",)),
    modes=("allow-all", "autopilot", "plan"),
    model="main",
    steers=True,
    resumes_in_place=True,
    settings=(VIM, READER),
    day=Day(
        ["edit", {"path": EDITED, "old_str": OLD, "new_str": NEW}],
        ["bash", {"command": f"touch .git/x; {FAILING}", "description": "Check"}],
        ("/permissions", "Select Permission Mode"),
    ),
    commands=Commands(
        "/ship",
        "project",
        {".claude/commands/ship.md": MARKDOWN},
        "Ship it to",
        ("/polish", ".copilot"),
        "/permissions",
    ),
    menu=Shown("/permissions", ("Select Permission Mode", "esc to cancel")),
    printout=Shown("/context", ("Context Usage", "Buffer")),
)


def record(world, folder, scrub):
    """Without its system prompt, what it adds to ours, and its telemetry."""

    def save(name):
        source = next(Copilot.archive(world.project, world.env)).source
        records = [json.loads(line) for line in source.read_bytes().splitlines()]
        for data in (one["data"] for one in records):
            for field in ("transformedContent", "toolTelemetry", "accountingSnapshot"):
                data.pop(field, None)
        kept = (one for one in records if one["type"] not in ("system.message", "session.shutdown"))
        text = "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in kept)
        (folder / name).write_text(scrub(text), encoding="utf-8")

    save("transcript.jsonl")
    (world.project / EDITED).write_text(OLD + "\n")
    agents = {"copilot": {"cmd": world.command("copilot", "--allow-all")}}
    editor = world.editor(options={"agent": "copilot", "agents": agents})
    editor.ask("hello")
    editor.ask("[[steps]]")
    editor.send("[[fail]]")
    editor.wait_kind("warned.no_response")
    save("steps.jsonl")
