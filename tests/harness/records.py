"""Past conversations, written as the agents write them."""

import json
import os

from lazy_llm.agents.claude.store import project_dir


def claude(world, name, turns, project=None):
    """`turns` are pairs of a prompt and a response, oldest first."""
    path = project_dir(world.env, project or world.project) / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        for at, (prompt, response) in enumerate(turns):
            user = {"type": "user", "uuid": f"u{at}", "parentUuid": f"a{at - 1}" if at else None}
            message = {"content": [{"type": "text", "text": response}], "stop_reason": "end_turn"}
            print(
                json.dumps(
                    user | {"timestamp": "2026-01-02T03:04:05Z", "message": {"content": prompt}}
                ),
                file=file,
            )
            print(
                json.dumps(
                    {
                        "type": "assistant",
                        "uuid": f"a{at}",
                        "parentUuid": f"u{at}",
                        "message": message,
                    }
                ),
                file=file,
            )
    return path


def pane(state, key, turns=(("hello", "there"),), project="", age_days=0, version=1):
    """A marker agent's stored history."""
    entries = [
        {
            "id": at,
            "timestamp": "2026-01-02 03:04:05",
            "prompt": prompt,
            "response": response,
            "done": True,
        }
        for at, (prompt, response) in enumerate(turns, 1)
    ]
    path = state / "panes" / f"{key}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    fields = {
        "version": version,
        "target_pane": "%9",
        "project": str(project),
        "conversations": entries,
    }
    path.write_text(json.dumps(fields))
    changed = path.stat().st_mtime - age_days * 86400
    os.utime(path, (changed, changed))
    return path
