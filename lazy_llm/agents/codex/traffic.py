"""A turn's tool calls and their results.

Most models call tools from a script. The rollout has the script, then an item for each command or
patch as it ends, and then what the script printed. No id joins an item to its script.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lazy_llm.agents.codex import calls, outputs, scripts
from lazy_llm.agents.codex.calls import SCRIPT, SPAWN, Call
from lazy_llm.agents.codex.outputs import Output
from lazy_llm.api import Record, Step

BACKGROUND = "(still running in the background)"


@dataclass
class _Batch:
    """What the model asked for in one record."""

    calls: list[Call]
    script: Call | None = None  # that spells them out, and so is shown only if it fails by itself
    in_order: bool = False


def _batch(body: Record) -> _Batch:
    name, tool = str(body["call_id"]), str(body["name"])
    if tool != SCRIPT:
        given = outputs.fields(body.get("arguments") or body.get("input") or "{}")
        return _Batch([Call(name, tool, given)])
    text = str(body["input"])
    script, inner = Call(name, tool, {"input": text}), scripts.calls(text)
    if not inner or any(given is None for _, given in inner) or scripts.may_skip(text):
        return _Batch([script])
    made = [
        Call(f"{name}/{at}", tool, given if isinstance(given, dict) else {"input": given})
        for at, (tool, given) in enumerate(inner)
    ]
    return _Batch(made, script, scripts.is_straight(text))


class Traffic:
    """It takes the records oldest first."""

    def __init__(self, turn: str) -> None:
        self._turn = turn
        self._batches: dict[str, _Batch] = {}  # by the id of the output that will end each
        self._cells: dict[str, _Batch] = {}  # scripts that go on
        self._subagents: dict[str, Call] = {}
        self._open: list[Call] = []
        self._exited: list[Call] = []  # commands whose output came before their item

    def call(self, body: Record) -> Iterator[Step]:
        batch = _batch(body)
        first = batch.calls[0]
        if first.tool == "wait" and (cell := str(first.given.get("cell_id"))) in self._cells:
            self._batches[body["call_id"]] = self._cells.pop(cell)
        elif not all(map(self._polls, batch.calls)):
            yield from self.leave()
            self._batches[body["call_id"]] = batch
            self._open += batch.calls
            yield from self._advance(batch)

    def output(self, body: Record) -> Iterator[Step]:
        if not (batch := self._batches.pop(body["call_id"], None)):
            return
        whole, parts = outputs.read(body["output"])
        waiting = [call for call in batch.calls if call in self._open]
        if whole.cell:
            self._cells[whole.cell] = batch
        elif batch.script and not whole.ok and not whole.exited:
            yield from self._fail(batch.script, waiting, whole)
        else:
            shares = dict(zip(batch.calls, parts, strict=False))
            alike = len(parts) == len(batch.calls) > 1  # it has printed each call's value
            for call in waiting:
                last = whole if call is waiting[-1] else Output("")
                yield from self._return(call, shares[call] if alike else last, bool(batch.script))

    def item(self, body: Record) -> Iterator[Step]:
        known = [] if body.get("source") == "user_shell" else [*self._open, *self._exited]
        own = [call for call in known if call.id == body["id"]]
        call = next(iter(own or (one for one in known if one.makes(body))), calls.of_item(body))
        if call in self._exited:
            self._exited.remove(call)
            return
        batches = [*self._batches.values(), *self._cells.values()]
        batch = next((one for one in batches if call in one.calls), _Batch([call]))
        for earlier in batch.calls[: batch.calls.index(call)]:
            yield from earlier.show(self._turn)
        output = calls.outcome(body)
        yield from self._close(call, output)
        if output.ok:
            yield from calls.edits(self._turn, call.id, body)
        if output.ok or body.get("exit_code") is not None:  # any other failure ends the script
            yield from self._advance(batch)

    def subagent(self, body: Record, report: Callable[[str], str]) -> Iterator[Step]:
        """`report` gives the last words of a thread."""
        name, event = str(body["agent_path"]), body["kind"]
        if event == "started":
            for call in self._open:
                if call.id == body["id"]:
                    self._subagents[name] = call
        elif event == "completed" or (event == "interrupted" and name in self._subagents):
            later = Call(f"{body['id']}/item", "subagent", {"task_name": name})
            output = Output(report(str(body["agent_thread_id"])), event == "completed")
            yield from self._close(self._subagents.pop(name, later), output)

    def leave(self, over: bool = False) -> Iterator[Step]:
        """The model has moved on from what still runs. If that ends, its item is a call again."""
        left = {call: call.left for call in self._open if call.left is not None}
        for batch in self._cells.values() if over else ():
            running = (call for call in batch.calls if call.shown and call in self._open)
            left |= dict.fromkeys(running, Output("", session="?"))
        for call, output in left.items():
            lines = (output.text.rstrip("\n"), BACKGROUND if output.session else "")
            yield from self._close(call, Output("\n".join(filter(None, lines))))

    def _polls(self, call: Call) -> bool:
        """Whether it only waits for a command that shows as running."""
        session = str(call.given.get("session_id"))
        waits = call.tool == "write_stdin" and not call.given.get("chars")
        return waits and any(one.left and one.left.session == session for one in self._open)

    def _advance(self, batch: _Batch) -> Iterator[Step]:
        """Show what runs now. Only the end of a command or a patch can be seen."""
        for call in batch.calls:
            if call in self._open:
                yield from call.show(self._turn)
                if batch.in_order and (call.command or call.files):
                    return

    def _return(self, call: Call, output: Output, scripted: bool) -> Iterator[Step]:
        yield from call.show(self._turn)
        runs = call.tool == calls.COMMAND and not call.files
        if runs and output.ok and not output.exited and (output.session or scripted):
            call.left = output
        elif not (call.tool == SPAWN and call in self._subagents.values()):
            self._exited += [call] if runs and output.exited else []
            yield from self._close(call, output)

    def _fail(self, script: Call, waiting: list[Call], output: Output) -> Iterator[Step]:
        begun = [call for call in waiting if call.shown]
        self._open = [call for call in self._open if call not in waiting]
        for call in begun or ([] if output is outputs.ABORT else [script]):
            yield from self._close(call, output)

    def _close(self, call: Call, output: Output) -> Iterator[Step]:
        if call in self._open:
            self._open.remove(call)
        yield from call.show(self._turn)
        yield call.result(self._turn, output)
