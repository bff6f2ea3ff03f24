"""llm-pull"""

from __future__ import annotations

import json
import sys
from argparse import Namespace

from lazy_llm.cli import sources
from lazy_llm.cli.main import say
from lazy_llm.conversation import code, export, selectors


def run(options: Namespace) -> None:
    source = sources.find(options.target)
    with source.named_in_errors():
        turns = selectors.select(source.conversation, options.selector or "")
        blocks = code.of_responses({number: turn.response for number, turn in turns.items()}) if options.code else None
        newest = source.conversation.newest() if source.working else None
    if blocks and options.json:
        fields = {"version": export.JSON_VERSION, "agent": source.name, "blocks": [vars(block) for block in blocks]}
        print(json.dumps(fields, ensure_ascii=False))
    elif blocks:
        print("\n\n".join(block.code for block in blocks))
    elif options.json:
        sys.stdout.writelines(export.as_json(source.name, turns.items()))
    else:
        print(selectors.render(turns))
    for number, turn in turns.items():
        if turn.caveat:
            say(f"{source.name}: response {number}: {turn.caveat}")
    if newest and not newest.done and not newest.response:
        say(f"{source.name}: a newer response is still being written")
    elif newest and not newest.done and 1 in turns:
        say(f"{source.name}: response 1 is still being written, so this is only its beginning")
