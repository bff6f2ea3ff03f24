"""An editor whose agent asks for any permission that a test gives it."""

import pickle
import shutil

from lazy_llm.questions.request import Permission
from tests.harness import dialog
from tests.harness.world import ROOT


class Asker:
    def __init__(self, world, **arguments):
        plugin = world.root / "plugin"
        for name in ("lazy_llm", "lua", "plugin", "rplugin"):
            shutil.copytree(ROOT / name, plugin / name)
        shutil.copy(ROOT / "pyproject.toml", plugin)
        shutil.copytree(ROOT / "tests/fixtures/asker", plugin / "lazy_llm/agents/asker")
        (plugin / "lazy_llm/agents/asker/__init__.py").touch()
        options = {"agent": "asker", "backend": "tmux", "agents": {"asker": world.repl()}}
        self.world, self.count = world, 0
        self.editor = world.editor(plugin=plugin, options=options, **arguments)
        self.editor.command("Llm open")
        self.editor.wait_state("READY")

    def ask(self, title="Request", **fields):
        """The dialog's text, once it is up. It replaces any request that is."""
        __tracebackhide__ = True
        self.count += 1
        request = Permission(str(self.count), title, "its detail", **fields)
        (self.world.home / "next").write_bytes(pickle.dumps(request))
        (self.world.home / "next").replace(self.world.home / "request")
        return dialog.wait(self.editor, title)

    def withdraw(self):
        (self.world.home / "request").unlink()
        self.editor.wait_state("READY")

    def verdict(self):
        """That on the latest request."""
        __tracebackhide__ = True
        path = self.world.home / f"verdict-{self.count}"
        self.world.until(path.exists)
        self.editor.wait_state("READY")
        return pickle.loads(path.read_bytes())
