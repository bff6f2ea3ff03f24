"""Handing a prompt's images to an agent, ahead of its text."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path

from lazy_llm.agents.contract import Adapter, Console, Images, Seat, SendPlan
from lazy_llm.agents.observation import Observation
from lazy_llm.delivery import images
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.errors import LlmError
from lazy_llm.session.attachment import NoEffect


class TakesNone(LlmError):
    def __init__(self, agent: str) -> None:
        super().__init__(f"{agent} takes no images")


def named(prompt: Prompt) -> list[str]:
    """An edit in the queue may have taken some out."""
    return [path for path in dict.fromkeys(prompt.images) if images.marker(path) in prompt.text]


def check(prompt: Prompt, adapter: type[Adapter], agent: str) -> None:
    """Raises LlmError unless all of them can go."""
    for path in named(prompt):
        if not issubclass(adapter, Images):
            raise TakesNone(agent)
        if prompt.kind != "text":
            raise LlmError("an image goes with a prompt, not with a command")
        images.read(path)


@dataclass
class _Image:
    """contract.Image."""

    path: str
    seat: Seat
    console: Console
    chips: set[str]

    @property
    def words(self) -> str:
        path, cwd = Path(self.path), self.seat.cwd
        return f"(image: {path.relative_to(cwd) if path.is_relative_to(cwd) else path.name})"

    def copy(self, folder: Path | None = None) -> Path:
        return images.lend(self.path, self.seat.process, folder)

    def paste(self, text: str, chip: str) -> None:
        def count(seen: Observation) -> int:
            return len(re.findall(chip, seen.draft))

        before = count(self.console.look())
        self.chips.add(chip)
        self.seat.terminal.paste(text)
        try:
            self.console.until_seen(lambda seen: count(seen) > before)
        except NoEffect:
            raise LlmError(
                f"it did not attach {self.path}: its model may take no images, or the file may be "
                "damaged; a path may be left in its input box"
            ) from None


class Attaching:
    """`prompt` is as it is to be typed, once its images are in."""

    def __init__(self, prompt: Prompt, adapter: Images, seat: Seat, console: Console) -> None:
        self._chips: set[str] = set()
        text = prompt.text
        for path in named(prompt):
            image = _Image(path, seat, console, self._chips)
            text = text.replace(images.marker(path), adapter.attach(image, console))
        self.prompt = prompt.model_copy(update={"text": text})

    def _bare(self, seen: Observation) -> Observation:
        draft = seen.draft
        for chip in self._chips:
            draft = re.sub(chip, "", draft).lstrip()
        return replace(seen, draft=draft)

    def adapt(self, plan: SendPlan) -> SendPlan:
        """The chips are no text of somebody else's. Enter waits, as it may still be reading."""
        press = plan.press
        return replace(
            plan,
            holds=lambda seen, text: plan.holds(self._bare(seen), text),
            press=press and (lambda seen: press(self._bare(seen))),
            delay=plan.delay or 0.0,
            words=None,
        )
