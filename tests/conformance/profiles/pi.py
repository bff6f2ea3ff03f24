import json

from lazy_llm.agents.pi.adapter import Pi
from tests.conformance.profile import FAILING, MARKDOWN, Commands, Day, Profile, Settings, Shown
from tests.rig.script import EDITED, NEW, OLD

KEYS = {
    "tui.input.submit": "ctrl+s",
    "tui.input.newLine": ["enter"],
    "app.interrupt": ["ctrl+q"],
    "tui.select.down": "ctrl+n",
    "tui.select.confirm": "f2",
    "tui.select.cancel": "f3",
}
FOOTER = """export default (pi) =>
  pi.on("session_start", (_, { ui }) => {
    ui.setFooter(() => ({ render: () => ["> mine ─── to cancel"], invalidate() {} }));
    ui.setWidget("note", ["a widget"]);
    ui.setWorkingIndicator({ frames: ["*"] });
    ui.setWorkingMessage("Pondering");
  });
"""


def files(folder=".pi/agent", **settings):
    return {f"{folder}/settings.json": json.dumps(settings)}


REBOUND = Settings(
    "rebound",
    files("own", theme="light", editorPaddingX=3, outputPad=0, fullscreenScrollbar="always")
    | {"own/keybindings.json": json.dumps(KEYS)},
    arguments=("--agent-dir", "~/own"),
)
DECORATED = Settings(
    "decorated",
    files(quietStartup=True, tuiMode="regular", sessionDir="~/my sessions")
    | {".pi/agent/extensions/footer.js": FOOTER},
)

PROFILE = Profile(
    name="pi",
    images="exact",
    skips={
        "test_a_mode_is_set_and_a_prompt_waits_for_it": "it has no modes",
        "test_another_conversation_keeps_a_strict_mode": "it has no modes",
    },
    permission="Allow this call?",
    deny="\x1b",
    clear="/new",
    compact="/compact",
    exit="/quit",
    resume=("--continue",),
    trust="Trust project folder?",
    accept_trust=(("\r", "→ Trust"),),
    tab="    ",
    multi_select=False,
    settings=(REBOUND, DECORATED),
    unattended=Settings("unasked", env={"RIG_UNATTENDED": "1"}),
    model="main",
    steers=True,
    resumes_in_place=True,
    day=Day(
        ["edit", {"path": EDITED, "edits": [{"oldText": OLD, "newText": NEW}]}],
        ["bash", {"command": FAILING}],
        ("/model", "Model Name"),
    ),
    commands=Commands(
        "/ship",
        "project",
        {".pi/prompts/ship.md": MARKDOWN},
        "Ship it to",
        ("/skill:polish", ".pi/agent"),
        "/model",
    ),
    menu=Shown("/model", ("Model Name", "to cancel")),
    printout=Shown("/session", ("Session Info", "Tokens")),
)


def record(world, folder, scrub):
    def save(name):
        source = next(Pi.archive(world.project, world.env)).source
        records = list(map(json.loads, source.read_bytes().splitlines()))
        for one in records:
            if one.get("message", {}).get("role") == "system":
                one["message"] = {"role": "system", "content": "(removed)"}
        lines = (json.dumps(one, ensure_ascii=False, separators=(",", ":")) for one in records)
        (folder / name).write_text(scrub("\n".join(lines) + "\n"), encoding="utf-8")

    save("transcript.jsonl")
    (world.project / EDITED).write_text(OLD + "\n")
    options = {"agent": "pi", "agents": {"pi": {"cmd": world.command("pi")}}}
    editor = world.editor(options=options, env=PROFILE.unattended.env)
    editor.ask("hello")
    editor.ask("[[steps]]")
    editor.send("[[fail]]")
    editor.wait_kind("warned.no_response")
    save("steps.jsonl")
