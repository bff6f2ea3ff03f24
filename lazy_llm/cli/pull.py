"""llm-pull"""

from __future__ import annotations

import json
import sys
from argparse import Namespace

from lazy_llm.cli.main import notify
from lazy_llm.conversation import export, selectors
from lazy_llm.service import pull, sources


def run(options: Namespace) -> None:
    source, selector = sources.find(options.target, notify), options.selector or ""
    if options.code:
        blocks, notes = pull.code_blocks(source, selector)
        fields = {
            "version": export.JSON_VERSION,
            "agent": source.name,
            "blocks": list(map(vars, blocks)),
        }
        print(
            json.dumps(fields, ensure_ascii=False)
            if options.json
            else "\n\n".join(block.code for block in blocks)
        )
    else:
        turns, notes = pull.pull(source, selector)
        pieces = (
            export.as_json(source.name, turns.items())
            if options.json
            else [selectors.render(turns), "\n"]
        )
        sys.stdout.writelines(pieces)
    for note in notes:
        notify(note)
