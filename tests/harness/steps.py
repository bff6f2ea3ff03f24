"""What the rig's turn [[steps]] must come to."""

from pathlib import Path

from lazy_llm.conversation.steps import Edit, End, Notice, Plan, ToolCall, ToolResult
from tests.rig.script import BAD_COMMAND, EDITED, GOOD_COMMAND, NEW, OLD, TODOS


def brief(step):
    """Its type and what tells it from others of that type."""
    detail = {
        ToolCall: lambda: step.subject,
        ToolResult: lambda: step.ok,
        Edit: lambda: Path(step.path).name,
        Plan: lambda: [(item.text, item.status) for item in step.items],
        Notice: lambda: step.kind.value,
        End: lambda: step.outcome.value,
    }
    return type(step).__name__, detail.get(type(step), lambda: step.text)()


def check_scripted_turn(agent, steps):
    """`steps` are oldest first."""
    if agent == "qwen":  # it edits only a file that has been read
        reads = {one.call for one in steps if isinstance(one, ToolCall) and one.tool == "read_file"}
        steps = [step for step in steps if getattr(step, "call", None) not in reads]
    told = list(map(brief, steps))
    assert told[:2] == [("Prompt", "[[steps]]"), ("Thinking", "Let me think.")]
    assert told[-1] == ("End", "done")
    assert len({step.turn for step in steps}) == 1
    (edit,) = (step for step in steps if isinstance(step, Edit))
    assert f"-{OLD}\n+{NEW}" in (edit.patch or f"-{edit.old.strip()}\n+{edit.new}")
    if agent == "aider":  # it has no tools, so its one reply has the command and the edit
        assert steps[2].text.startswith("First a look.")
        assert told[3:6] == [("Edit", EDITED), ("ToolCall", GOOD_COMMAND), ("ToolResult", None)]
        assert told[6:-1] in ([], [("Notice", "info")])  # that its output was added to the chat
        return
    commands = [
        ("ToolCall", GOOD_COMMAND),
        ("ToolResult", True),
        ("ToolCall", BAD_COMMAND),
        ("ToolResult", False),
    ]
    assert told[2:7] == [("Text", "First a look."), *commands]
    assert set(told[8:10]) == {("ToolResult", True), ("Edit", EDITED)}
    assert told[11:-1] == [("Plan", TODOS), ("ToolResult", True), ("Text", "All done.")]
    calls = [step for step in steps if isinstance(step, ToolCall)]
    results = [step for step in steps if isinstance(step, ToolResult)]
    assert [call.call for call in calls] == [result.call for result in results]
    assert "all-is-well" in results[0].output
    assert "No such file" in results[1].output
