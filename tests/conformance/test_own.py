"""The suite runs on an adapter from outside, as doc/adapters.md says."""

import os
import re
import subprocess
import sys

from tests.harness import own


def test_the_documented_adapter_passes_the_main_cases(tmp_path):
    env = os.environ | {"LAZY_LLM_TEST_OWN": str(own.write_documented(tmp_path / "plugin"))}
    cases = ["-k", "tmux and (cold_start or the_shell_sends or through_the_queue)"]
    argv = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "tests/conformance", *cases]
    done = subprocess.run(argv, env=env, cwd=own.ROOT, capture_output=True, text=True)
    assert re.search(r"\b2 passed, 1 skipped", done.stdout), done.stdout + done.stderr
    assert "tiny: its profile leaves `commands` empty" in done.stdout
