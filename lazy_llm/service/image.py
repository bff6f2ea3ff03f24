"""`:Llm image`: what can be found out before the prompt is written."""

from __future__ import annotations

from lazy_llm.agents.contract import Images
from lazy_llm.delivery import images
from lazy_llm.service.caller import Caller
from lazy_llm.service.compose import likely_target
from lazy_llm.session.attaching import TakesNone
from lazy_llm.system import clipboard


def check(caller: Caller, paths: list[str]) -> None:
    session = likely_target(caller)
    if session and not issubclass(session.spec.adapter, Images):
        raise TakesNone(session.name)
    for path in paths:
        images.read(path)


def from_clipboard(caller: Caller, env: dict[str, str]) -> str:
    return str(images.keep(clipboard.image(env), "what the clipboard has"))
