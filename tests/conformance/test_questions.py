"""The agent's own questions and permission requests are answered in Neovim.

The model gets just that answer.
"""

import pytest

from tests.conformance import steps
from tests.harness import dialog

DATABASE, CHECKS = "Which database should the service use?", "Which checks should run on commit?"
COMMAND = "touch made-by-agent.txt"
LABELS = ("SQLite", "Postgres", "Lint", "Types", "Tests")


class Model:
    """What the model has received since `mark`, as a tool's result or as a prompt."""

    def __init__(self, world):
        self.world = world
        self.mark()

    def mark(self):
        self.seen = {kind: len(self.world.received(kind)) for kind in ("tool_result", "prompt")}

    def news(self):
        return "\n".join(
            text for kind, seen in self.seen.items() for text in self.world.received(kind)[seen:]
        )

    def wait(self, words):
        __tracebackhide__ = True
        self.world.until(lambda: words in self.news())

    def labels(self):
        return [label for label in LABELS if label in self.news()]


def raise_dialog(editor, model, prompt, words):
    model.mark()
    editor.send(prompt)
    model.wait(prompt)
    return dialog.enter(editor, words)


def second_question(editor):
    """Where an agent asks one at a time, it is a dialog of its own."""
    shown = dialog.wait(editor, CHECKS)
    return dialog.enter(editor, CHECKS) if "1/1" in shown else shown


def carry_on(editor, model, prompt):
    """The dialog is gone, and the agent takes prompts again."""
    dialog.wait_closed(editor)
    editor.send(prompt)
    model.wait(prompt)
    editor.wait_state("READY")
    assert not dialog.text(editor)


def pick_options(editor, model, profile):
    shown = raise_dialog(editor, model, "choose [[ask]]", DATABASE)
    assert all(words in shown for words in (profile.name, "1/2", "❯ 1. SQLite", "2. Postgres"))
    editor.keys("j<CR>")
    assert ("[ ]" in second_question(editor)) == profile.multi_select
    editor.keys("3<Space>1<Space><CR>" if profile.multi_select else "3<CR>")
    model.wait("Tests")
    assert model.labels() == (
        ["Postgres", "Lint", "Tests"] if profile.multi_select else ["Postgres", "Tests"]
    )
    carry_on(editor, model, "after options")


def allow(editor, model, world):
    raise_dialog(editor, model, "allow [[run]]", COMMAND)
    assert not (world.project / "made-by-agent.txt").exists()
    editor.keys("1<CR>")
    world.until((world.project / "made-by-agent.txt").exists)
    dialog.wait_closed(editor)


@pytest.mark.core
def test_questions_are_answered_in_the_dialog(world, start, profile):
    if not profile.question_tools:
        pytest.skip(f"{profile.name} has no question tool")
    for arguments in profile.question_tools:
        editor, model = start(*arguments), Model(world)
        pick_options(editor, model, profile)

        raise_dialog(editor, model, "type [[ask]]", DATABASE)
        editor.keys("3<CR>2 shards of Redis, naïve 日本<CR>")
        second_question(editor)
        editor.keys(
            "2<Space>4<Space>a fuzzer<CR><CR>" if profile.multi_select else "4<CR>a fuzzer<CR>"
        )
        model.wait("a fuzzer")
        assert any(
            f"2 shards of Redis, {end}" in model.news()
            for end in ("naïve 日本", r"na\u00efve \u65e5\u672c")
        )
        assert model.labels() == (["Types"] if profile.multi_select else [])
        carry_on(editor, model, "after free text")

        raise_dialog(editor, model, "cancel [[ask]]", DATABASE)
        editor.keys("<CR>")
        second_question(editor)
        editor.keys("<Esc>")
        carry_on(editor, model, "after cancelling")
        assert model.labels() == []

        raise_dialog(editor, model, "in the pane [[ask]]", DATABASE)
        editor.keys("j")
        for keys, before in profile.settle_question:
            editor.until(lambda before=before, editor=editor: before in editor.agent_screen())
            editor.agent_type(keys)
        carry_on(editor, model, "after the pane")
        assert "Postgres" not in model.labels()
        editor.command("Llm close")
        editor.wait_state("CLOSED")


@pytest.mark.core
def test_permissions_are_settled_in_the_dialog(world, editor, profile):
    model = Model(world)
    shown = raise_dialog(editor, model, "deny [[run]]", COMMAND)
    assert all(words in shown for words in (profile.name, "1. Allow once", "❯ 2. Deny"))
    editor.keys("<CR>")
    carry_on(editor, model, "after denying")

    if "say why" in shown:
        raise_dialog(editor, model, "explain [[run]]", COMMAND)
        editor.keys("3<CR>use the other folder<CR>")
        model.wait("use the other folder")
        carry_on(editor, model, "after the reason")

    raise_dialog(editor, model, "in the pane [[run]]", COMMAND)
    editor.keys("1")
    editor.until(lambda: profile.permission in editor.agent_screen())
    editor.agent_type(profile.deny)
    carry_on(editor, model, "after the pane")

    allow(editor, model, world)


def test_a_hand_started_agent_is_answered_in_the_dialog(world, profile, backend):
    editor, model = world.editor(options={"backend": backend, "stale_after": 120}), Model(world)
    if profile.needs_setup:
        steps.set_up(editor, profile.name)
    steps.start_by_hand(editor, backend, profile.name, *next(iter(profile.question_tools), ()))
    editor.command(f"Llm use {profile.name}")
    editor.wait_state("READY")
    if profile.question_tools:
        pick_options(editor, model, profile)
    allow(editor, model, world)
