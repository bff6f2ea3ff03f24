"""The demo agent, logging what it receives as the rig does. Usage: logged_demo.py LOG"""

import json
import re
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from lazy_llm import demo

answer = demo.reply


def reply(number, message):
    with open(sys.argv[1], "a", encoding="utf-8") as log:
        log.write(json.dumps({"kind": "prompt", "text": demo.WRAPPED.sub(r"\1", message)}) + "\n")
    hold = re.search(r"\[\[hold (\w+)\]\]", message)
    while hold and not Path(sys.argv[1]).with_name(hold[1]).exists():
        time.sleep(0.02)
    return answer(number, message)


demo.reply = reply
demo.main()
