"""The demo agent. It logs each prompt to ~/received, and "hold" keeps it busy until ~/go exists."""

import importlib.util
import json
import time
from pathlib import Path

spec = importlib.util.spec_from_file_location(
    "demo", Path(__file__).parents[2] / "lazy_llm" / "demo.py"
)
demo = importlib.util.module_from_spec(spec)
spec.loader.exec_module(demo)


def reply(number, message):
    text = demo.WRAPPED.sub(r"\1", message)
    with open(Path.home() / "received", "a") as log:
        log.write(json.dumps(text) + "\n")
    if text.startswith("hold"):
        demo.show(text.removeprefix("hold").strip().upper() + "\n")
        while not (Path.home() / "go").exists():
            time.sleep(0.02)
    return "\x1b[A\x1b[2K" * text.startswith("hold") + f"Reply {number}"


if __name__ == "__main__":
    demo.reply = reply
    demo.main()
