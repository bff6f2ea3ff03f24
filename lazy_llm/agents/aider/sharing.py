"""Telling one copy's prompts from another's in a file that both write to.

The file does not say who wrote what. A prompt is this copy's if its terminal shows that it was
entered there.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping

from lazy_llm.agents.aider.display import Echoes

KEY_CHARACTERS = 80  # of a prompt that is taller than the screen, only the end is left there


def _squeeze(text: str) -> str:
    return re.sub(r"\s+|\^I", "", text)


def _key(text: str) -> str:
    return _squeeze(text[-4096:])[-KEY_CHARACTERS:]


def owners(
    prompts: Mapping[int, str], known: Mapping[int, bool], echoes: Echoes
) -> dict[int, bool]:
    """For each undecided offset that the terminal can decide, whether this copy prompted there."""
    keys = {at: _key(text) for at, text in prompts.items() if known.get(at, True)}
    shown = [(_key("".join(rows)), rows) for rows in echoes.prompts]
    whole, logged = echoes.whole, Counter(keys.values())
    # It is whole from the oldest prompt on that is on the screen and known to be this copy's.
    if not whole:
        anchors = {key: at for at, key in keys.items() if known.get(at) and logged[key] == 1}
        first = next((index for index, (key, _) in enumerate(shown) if key in anchors), None)
        if first is not None:
            keys = {at: key for at, key in keys.items() if at >= anchors[shown[first][0]]}
            shown, whole, logged = shown[first:], True, Counter(keys.values())
    entered = Counter(key for key, _ in shown)
    settled = Counter(key for at, key in keys.items() if at in known)
    # Rows that match no prompt as a whole: cut by a resize, say, or entered line by line between
    # braces.
    damaged = {_squeeze(row) for key, rows in shown if key not in logged for row in rows} - {""}
    verdicts = {}
    for at, key in keys.items():
        if at in known:
            continue
        if entered[key] >= logged[key]:
            verdicts[at] = True
        elif (
            whole
            and entered[key] == settled[key]
            and not any(row in _squeeze(prompts[at]) for row in damaged)
        ):
            verdicts[at] = False
    return verdicts


def outputs(own: Mapping[int, str], echoes: Echoes) -> dict[int, str]:
    """What the terminal shows after each of this copy's prompts whose words it shows just once."""
    keys, entered = (
        {at: _key(text) for at, text in own.items()},
        [_key("".join(rows)) for rows in echoes.prompts],
    )
    return {
        at: echoes.outputs[entered.index(key)]
        for at, key in keys.items()
        if entered.count(key) == 1
        and not any(later > at and key == twin for later, twin in keys.items())
    }
