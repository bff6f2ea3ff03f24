"""llm-state drop and resend"""

from __future__ import annotations

import os
import re
from argparse import Namespace

from lazy_llm.cli.main import say
from lazy_llm.delivery import outbox, text
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.errors import LlmError


def matching(start: str) -> list[Prompt]:
    """The one with this id, or else those whose ids begin so."""
    found = [prompt for prompt in outbox.unsent() if start and prompt.id.startswith(start)]
    return [prompt for prompt in found if prompt.id == start] or found


def named(start: str) -> Prompt:
    found = matching(start)
    if len(found) > 1:
        ids = ", ".join(prompt.id for prompt in found)
        raise LlmError(f"{start!r} begins the ids of several unsent prompts: {ids}")
    if not found:
        raise LlmError(
            f"no unsent prompt has the id {start!r}; `llm-state list` has those of this project, "
            "and one that still waits in an editor is in its :Llm queue"
        )
    return found[0]


def _doubt(prompt: Prompt) -> str:
    return f"the prompt was typed at the agent, and may have arrived ({prompt.reason})"


def drop(options: Namespace) -> None:
    """It leaves the outbox only once its text has been written."""
    listed = named(options.id)
    outbox.claim(listed.id, listed)
    try:
        print(listed.text, flush=True)
    except BaseException:
        outbox.shelve(listed, listed.reason)
        raise
    outbox.remove(listed)
    if listed.typed:
        say(_doubt(listed))


def _recipient(prompt: Prompt) -> str | None:
    """The agent that it was meant for. We move to its project, where that is looked for."""
    from lazy_llm.service import locate

    try:
        os.chdir(prompt.project or ".")
    except OSError as error:
        raise LlmError(
            f"the prompt was written for {prompt.project}: {error.strerror}; -t names an agent"
        ) from None
    if not prompt.agent:
        return None
    for name in (prompt.agent, re.sub(r"-\d+$", "", prompt.agent)):  # an editor numbers copies
        if locate.is_agent(name):
            return name
    raise LlmError(f"the prompt was meant for {prompt.agent}, which is not running; -t names one")


def resend(options: Namespace) -> None:
    from lazy_llm.cli import send

    send.check_patterns(options)
    listed = named(options.id)
    words, _ = text.clean(listed.text)
    sending = send.Sending(listed.model_copy(update={"text": words}), options)
    # Attaching looks for it in the transcript, and takes it out of the outbox if it is there.
    session = sending.reach(options.target or _recipient(listed))
    with sending.following(session):
        if listed.typed and not options.force and listed in outbox.unsent():
            raise LlmError(f"{_doubt(listed)}; --force sends it all the same")
        try:
            outbox.claim(listed.id, listed)
        except outbox.Taken as error:
            raise LlmError(f"nothing was sent: {error}") from None
        sending.deliver(session)
