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
    # End, as Down wraps. It goes with Enter too, in case the choice has just gone back to No.
    accept_trust=(("\x1b[F", "❯ No, exit"), ("\x1b[F\r", "❯ Yes, I trust")),
    tab="    ",
    needs_setup=True,
)
