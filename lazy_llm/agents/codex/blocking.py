"""`request_user_input`: the model waits while a dialog asks its questions one by one."""

from __future__ import annotations

import re
from collections.abc import Callable

from lazy_llm.agents.codex import display, sidebar
from lazy_llm.agents.codex.answers import BLOCKING
from lazy_llm.agents.codex.keymap import Keymap
from lazy_llm.agents.codex.records import Kind
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.api import (
    Answers,
    Choice,
    Item,
    Look,
    Questions,
    Screen,
    Terminal,
    clean,
    essence,
    jsonl,
    keys,
    tool_input,
)

HEAD = re.compile(r"^  Question (\d+)/\d+(?: \((\d+) unanswered\))?.*\n", re.MULTILINE)
OPTION = re.compile(r"^  [› ] \d+\. ", re.MULTILINE)
CHOSEN = re.compile(r"^  › (\d+)\. ", re.MULTILINE)
NOTES_PLACEHOLDER = "Add notes"

Page = Callable[[Callable[[str], object]], str]  # waits for the dialog to pass a test
Submit = Callable[[], None]


def _page(screen: Screen, request: Questions, at: int) -> str:
    """The dialog, if it shows this question and the ones from there on are unanswered."""
    text = sidebar.without(screen).text
    head = next(reversed(list(HEAD.finditer(text))), None)
    if (
        not head
        or display.has_box(screen)
        or (head[1], head[2]) != (str(at + 1), str(len(request.items) - at))
    ):
        return ""
    page = text[head.end() :]
    return (
        page
        if essence(request.items[at].question).startswith(essence(OPTION.split(page)[0]))
        else ""
    )


def request(screen: Screen, rollout: Rollout | None) -> Questions | None:
    """None once the user has begun to answer in Codex."""
    calls = [note for note in rollout.task() if note.kind is Kind.CALL] if rollout else []
    call = next(
        (
            body
            for note in calls[:5]
            if rollout and (body := rollout.body(note)).get("name") == BLOCKING
        ),
        {},
    )
    try:
        asked = (jsonl.decode(call["arguments"].encode("utf-8", "replace")) or {})["questions"]
        items = tuple(
            Item(
                one["question"],
                one["header"],
                tuple(Choice(o["label"], o["description"]) for o in one["options"]),
            )
            for one in asked
        )
        found = Questions(call["call_id"], items)
        page = _page(screen, found, 0)
    except tool_input.MALFORMED:
        return None
    return found if page and _notes(page) is None else None


def answer(
    request: Questions,
    reply: Answers,
    terminal: Terminal,
    look: Look,
    keymap: Keymap,
    submit: Submit,
) -> None:
    for at, pick in enumerate(reply.picks):

        def page(test: Callable[[str], object], at: int = at) -> str:
            screen = look(
                lambda screen: bool((shown := _page(screen, request, at)) and test(shown))
            )
            return _page(screen, request, at)

        row = pick.options[0] if pick.options else len(request.items[at].options)
        _move_to(row, terminal, page)
        if pick.text and pick.text.strip():  # a note on the last option, "None of the above"
            _write_note(pick.text, terminal, page)
            submit()
        else:
            terminal.press(keymap.key("list.accept"))
    look(lambda screen: not _page(screen, request, len(request.items) - 1))


def _chosen(page: str) -> int:
    return int(match[1]) - 1 if (match := CHOSEN.search(page)) else -1


def _notes(page: str) -> str | None:
    """The first row of the box for notes, if that is open."""
    last = page.rpartition("\n  › ")[2]
    return last.partition("\n")[0] if "to clear notes" in last else None


def _move_to(target: int, terminal: Terminal, page: Page) -> None:
    """The arrows work whatever else is bound to moving; some other keys would skip the question."""
    start = _chosen(page(lambda shown: _chosen(shown) >= 0 and _notes(shown) is None))
    step, key = (1, keys.DOWN) if start < target else (-1, keys.UP)
    for row in range(start + step, target + step, step):
        terminal.press(key)
        page(lambda shown: _chosen(shown) == row)  # noqa: B023 - called at once


def _write_note(text: str, terminal: Terminal, page: Page) -> None:
    terminal.press(keys.TAB)
    page(lambda shown: _notes(shown) == NOTES_PLACEHOLDER)
    terminal.paste(clean(text)[0].strip())
    page(lambda shown: _notes(shown) not in (None, NOTES_PLACEHOLDER) or text == NOTES_PLACEHOLDER)
