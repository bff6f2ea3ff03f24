from tests.conformance.profile import Profile

PROFILE = Profile(
    name="claude",
    permission="Do you want to proceed?",
    deny="\x1b",
    clear="/clear",
    compact="/compact",
    exit="/exit",
    resume=("--continue",),
    trust="Trust this folder?",
    accept_trust=(("\x1b[B", "❯ No, exit"), ("\r", "❯ Yes, I trust")),
    tab="    ",
    needs_setup=True,
)
