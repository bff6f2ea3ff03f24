from tests.conformance.profile import Profile

PROFILE = Profile(
    name="aider",
    permission="Run shell command?",
    deny="n\r",
    clear="/clear",
    compact="/tokens",  # Aider summarises by itself and has no command for it, so one that starts no turn stands in
    exit="/exit",
    resume=("--restore-chat-history",),
    question_tools=(),
    skips={
        "test_a_send_waits_at_the_trust_dialog": "it has no trust dialog",
        "test_ctrl_z_without_a_shell_does_not_strand_it": "it carries on by itself",
    },
)


def record(world, folder, scrub):
    history = (world.project / ".aider.chat.history.md").read_text(encoding="utf-8")
    (folder / "transcript.md").write_text(scrub(history), encoding="utf-8")
