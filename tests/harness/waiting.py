import os
import time

# Only a failing test waits this long.
PATIENCE_SECONDS = float(os.environ.get("LAZY_LLM_TEST_PATIENCE", 180))


def until(condition, explain=lambda: "", seconds=PATIENCE_SECONDS):
    """The first true value of `condition`."""
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"timed out\n{explain()}")
        time.sleep(0.02)
    return value
