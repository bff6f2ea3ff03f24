"""Runs first in a new pane, reads what to run from a pipe, and becomes that program.

So arguments and secrets pass through no shell, tmux format or command line, the program gets the
editor's environment rather than the tmux server's, and it starts only once its output is being
watched.
"""

import json
import os
import signal
import sys

PANE_VARIABLES = ("TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE")
PATIENCE_SECONDS = 30  # the editor may be killed before it writes


def main(pipe: str) -> None:
    signal.alarm(PATIENCE_SECONDS)
    with open(pipe, encoding="ascii") as file:
        order = json.load(file)
    signal.alarm(0)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would pass that on
    env = order["env"] | {name: os.environ[name] for name in PANE_VARIABLES if name in os.environ}
    try:
        os.chdir(order["cwd"])
        os.execvpe(order["argv"][0], order["argv"], env)
    except OSError as error:
        sys.exit(f"{order['argv'][0]}: {error.strerror}")


if __name__ == "__main__":
    main(sys.argv[1])
