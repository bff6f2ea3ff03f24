"""The shell commands, as an install would put them on a World's PATH."""

import re
import shlex
import subprocess
import sys

from tests.harness.waiting import PATIENCE_SECONDS
from tests.harness.world import ROOT

ENTRY_POINTS = re.findall(
    r'^([\w-]+) = "(lazy_llm[\w.]+):(\w+)"$', (ROOT / "pyproject.toml").read_text(), re.MULTILINE
)


class Shell:
    """Runs them as if in the world's first pane."""

    def __init__(self, world):
        self.world, self.env = world, world.inside(world.panes()[0])
        for name, module, function in ENTRY_POINTS:
            code = (
                f"import sys; sys.argv[0] = {name!r}; sys.path[0] = {str(ROOT)!r}; "
                f"sys.path.append({str(world.site)!r}); "
                f"import {module} as m; sys.exit(m.{function}())"
            )
            world.script(name, f'exec {shlex.join([sys.executable, "-c", code])} "$@"')

    def start(self, name, *arguments, env=None, cwd=None, **streams):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
        argv = [self.world.bin / name, *arguments]
        return subprocess.Popen(
            argv, env=env or self.env, cwd=cwd or self.world.project, encoding="utf-8", **pipes
        )

    def finish(self, process, text=None):
        """Its status, output and errors."""
        try:
            output, errors = process.communicate(text, timeout=PATIENCE_SECONDS * 2)
        except subprocess.TimeoutExpired:
            process.kill()
            raise AssertionError(
                f"{process.args} hangs: {process.communicate()}\n{self.world.explain()}"
            ) from None
        assert "Traceback" not in errors
        assert "internal error" not in errors
        return process.returncode, output, errors

    def ok(self, *argv, text="", **arguments):
        status, output, errors = self.finish(self.start(*argv, **arguments), text)
        assert status == 0, f"{errors}\n{self.world.explain()}"
        return output

    def fails(self, *argv, text="", status=1, **arguments):
        found, output, errors = self.finish(self.start(*argv, **arguments), text)
        assert (found, output) == (status, ""), errors
        return errors
