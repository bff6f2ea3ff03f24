from tests.conformance.profile import Profile

PROFILE = Profile(
    name="codex",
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
    skips={"test_ctrl_z_without_a_shell_does_not_strand_it": "it carries on by itself"},
)
