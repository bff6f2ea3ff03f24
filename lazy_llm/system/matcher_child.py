"""The process behind `Matcher`. It imports nothing of ours, so that it starts at once."""

import os
import pickle
import signal
import sys
from contextlib import suppress

if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):  # the parent has gone
        while True:
            match, lines = pickle.load(sys.stdin.buffer)
            # Its signal ends the process.
            signal.setitimer(signal.ITIMER_VIRTUAL, float(sys.argv[1]))
            starts = [
                (at, found.start()) for at, line in enumerate(lines) if (found := match(line))
            ]
            sys.stdout.buffer.write(pickle.dumps(starts))
            sys.stdout.buffer.flush()
    os._exit(0)  # a flush at exit would complain of the closed pipe
