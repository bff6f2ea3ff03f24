"""An editor whose agent asks for any permission that a test gives it."""

import pickle

from lazy_llm.questions.request import Permission
from tests.harness import dialog
from tests.harness.adapters import editor_with


class Asker:
    def __init__(self, world, **arguments):
        self.world, self.count = world, 0
        self.editor = editor_with(world, "asker", **arguments)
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
