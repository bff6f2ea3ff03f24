"""Questions that any agent can ask, by writing a <tool_use> block in its response."""

from __future__ import annotations

import re

from markdown_it import MarkdownIt

OPENING = re.compile(r"<tool_use>\s*<name>\s*AskUserQuestion\s*</name>\s*<parameters>")
CLOSING = re.compile(r"</parameters>\s*</tool_use>")
FENCED = re.compile(r"\A\s*```\w*\n(.*)```\s*\Z", re.DOTALL)
CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
LESSON = """\
When you need me to choose, end your response with a block in this form, outside any code fence, \
and then stop:

```
<tool_use><name>AskUserQuestion</name><parameters>\
{"questions": [{"question": "Which one?", "header": "Topic", "multi_select": false, \
"options": [{"label": "A", "description": "Why A"}, {"label": "B", "description": "Why B"}]}]}\
</parameters></tool_use>
```

Ask 1-4 distinct questions, each with 2-4 options and a header of at most 12 characters. \
Leave out "Other": I can always type an answer. \
My next message will be JSON whose "answers" maps each question to my choice, or that says \
"cancelled". Ask nothing now."""


def _fenced_lines(response: str) -> set[int]:
    # Indented text is not code here: many programs indent all that they print.
    tokens = MarkdownIt("commonmark", {"html": False}).disable(["code", "inline"]).parse(response)
    return {
        line
        for token in tokens
        if token.type == "fence" and token.map
        for line in range(*token.map)
    }


def _in_code_span(response: str, at: int) -> bool:
    start, end = response.rfind("\n", 0, at) + 1, response.find("\n", at)
    spans = CODE_SPAN.finditer(response, start, len(response) if end < 0 else end)
    return any(span.start() < at < span.end() for span in spans)


def find(response: str) -> str | None:
    """The parameters of the last whole block that is not quoted as code."""
    if not OPENING.search(response):
        return None
    response = re.sub(r"\r\n?", "\n", response)
    fenced = _fenced_lines(response)
    for opening in reversed(list(OPENING.finditer(response))):
        quoted = response.count("\n", 0, opening.start()) in fenced or _in_code_span(
            response, opening.start()
        )
        if not quoted and (closing := CLOSING.search(response, opening.end())):
            return FENCED.sub(r"\1", response[opening.end() : closing.start()])
    return None


def complaint(problem: str) -> str:
    return (
        f"Your AskUserQuestion block could not be used: {problem}. "
        "Positions count from 1. Please send it again."
    )
