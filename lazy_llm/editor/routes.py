"""From a request's method to what serves it. That takes a Caller, and the parameters by name."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, Literal

from pydantic import ConfigDict, validate_call

from lazy_llm.editor import browse, changes, chat, completion, history, host, peek, resuming, search
from lazy_llm.service import (
    answer,
    compose,
    health,
    image,
    queue,
    resume,
    send,
    setup,
    steer,
    target,
)

# Requests in one lane run in order, and a pull never waits behind a send. "own" is a new thread.
Lane = Literal["loop", "write", "read", "own"]

LANES: dict[Lane, dict[str, Any]] = {
    # Every later request needs these.
    "loop": {"adapters": host.adapters, "configure": host.configure},
    "write": {
        "greet": host.greet,
        "send": send.send,
        "open": target.open_agent,
        "toggle": target.toggle,
        "close": target.close,
        "interrupt": target.interrupt,
        "key": target.key,
        "modes": steer.modes,
        "mode": steer.set_mode,
        "resume": resume.resume,
        "new": resume.new,
        "use": target.use,
        "cycle": target.cycle,
        "list": target.list_agents,
        "adopt": target.adopt,
        "commands": compose.commands,
        "reference": compose.reference,
        "image.check": image.check,
        "paths.begin": completion.begin,
        "queue.edit": queue.edit,
        "queue.save": queue.save,
        "queue.drop": queue.drop,
        "queue.move": queue.move,
        "queue.resend": queue.resend,
        "questions.settle": host.settle,
        "questions.reopen": host.reopen,
        "questions.teach": answer.teach,
        "history.handoff": history.handoff,  # it changes the target of sends
        "setup.plan": setup.plan,
        "setup.write": setup.write,
    },
    "read": {
        "pull": history.pull,
        "scrape": history.scrape,
        "hidden": target.hidden,
        "glimpse": target.glimpse,
        "queue.list": queue.list_prompts,
        "questions.pages": answer.pages,
        "questions.output": answer.output,
        "browse.open": browse.open_browser,
        "browse.turns": browse.turns,
        "browse.text": browse.text,
        "browse.close": browse.close,
        "resume.preview": resuming.preview,
        "resume.close": resuming.close,
    },
    "own": {
        "health": health.health,
        "questions.matches": answer.matches,
        "paths.match": completion.match,
        "browse.fill": browse.fill,
        "resume.rows": resuming.rows,
        "resume.fill": resuming.fill,
        "resume.ids": resuming.ids,
        "image.clipboard": image.from_clipboard,
        "history.code": history.code_blocks,
        "history.diff": history.diff,
        "history.export": history.export_file,
        "history.clean": history.clean,
        "changes.list": changes.listing,
        "changes.base": changes.base,
        "changes.plan": changes.plan,
        "changes.undo": changes.undo,
        "changes.redo": changes.redo,
        "search": search.find,
        "search.cancel": search.cancel,
    },
}
ROUTES = {
    method: (lane, handler)
    for lanes in (LANES, chat.LANES, peek.LANES)
    for lane, table in lanes.items()
    for method, handler in table.items()
}


@cache
def checked(method: str) -> Callable[..., object]:
    """The handler, behind a check of the parameters against its types."""
    handler: Callable[..., object] = ROUTES[method][1]
    return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(handler)
