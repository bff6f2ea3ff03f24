"""A user who has the model call tools, and answers what the agent then asks."""

import json

from tests.harness import dialog

PLAN = "# Steps\n\n1. Allow once\n2. Do **all** of it\n"
COMMENTS = [f"thought {n}" for n in range(12)]  # enough for an agent to fold the paste


class Approver:
    def __init__(self, editor):
        self.editor, self.world, self.count = editor, editor.world, 0
        editor.command("set lines=50")

    def prompt(self, *calls):
        self.count += 1
        (self.world.root / f"calls{self.count}.json").write_text(json.dumps(calls))
        return f"[[call calls{self.count}]]"

    def call(self, *calls):
        self.editor.send(prompt := self.prompt(*calls))
        self.world.until(lambda: prompt in self.world.received())

    def answer(self, keys, first, *words):
        """Gives the dialog's text, on one line."""
        __tracebackhide__ = True
        shown = " ".join(dialog.enter(self.editor, first).split())
        assert [one for one in words if one not in shown] == [], shown
        self.editor.keys(f"{keys}<CR>")
        self.editor.until(lambda: not dialog.focused(self.editor))
        return shown

    def finish(self):
        """The turn ends with nothing more to answer, and every answer got through."""
        __tracebackhide__ = True
        self.editor.wait_state("READY")
        assert self.editor.notices("error") == []

    def unasked(self, call, made):
        __tracebackhide__ = True
        self.call(call)
        self.world.until(made)
        self.finish()

    def send_plan_back(self, kind):
        """With comments, which the model then gets as this kind of message."""
        __tracebackhide__ = True
        dialog.enter(self.editor, "Do **all** of it")
        self.editor.keys("o")
        self.editor.until(lambda: self.editor.lines() == PLAN.splitlines())
        self.editor.keys(f"Go{'<CR>'.join(COMMENTS)}<Esc>q")
        dialog.wait(self.editor, "with your comments")
        self.editor.keys("2<CR>")
        forms = "\n".join(COMMENTS), "\\n".join(COMMENTS)  # a tool's result may be JSON
        self.world.until(lambda: any(one in "".join(self.world.received(kind)) for one in forms))
        self.finish()

    def files(self, *patterns):
        """Those in the home folder and the project, with their bytes."""
        roots = self.world.home, self.world.project
        paths = (path for root in roots for pattern in patterns for path in root.glob(pattern))
        return {path: path.read_bytes() for path in paths if path.is_file()}
