import json

from tests.harness import records


def test_show_steps_prints_them_oldest_first(world, shell):
    records.claude(
        world, "abcd-1234", [("a fruit?", "A quince.\n\x1b[2JOr a pear."), ("more", "No")]
    )
    assert shell.ok("llm-state", "show", "--steps", "abcd").splitlines() == [
        *("prompt: a fruit?", "text: A quince.", "  <1b>[2JOr a pear.", "end: done"),
        *("prompt: more", "text: No", "end: done"),
    ]
    lines = shell.ok("llm-state", "show", "--steps", "--json", "abcd").splitlines()
    assert json.loads(lines[1]) == {
        "agent": "claude",
        "type": "text",
        "turn": "u0",
        "text": "A quince.\n\x1b[2JOr a pear.",
    }


def test_follow_streams_from_the_newest_turn_until_the_agent_exits(world, shell):
    assert "no agent runs" in shell.fails("llm-state", "follow")
    for words in ("old", "newest"):
        shell.ok("llm-send", "-t", "demo", "--wait", text=words)
    process = shell.start("llm-state", "follow", "--json")

    def turn():
        return [json.loads(process.stdout.readline()) for _ in range(3)]

    assert turn()[0]["text"] == "newest"
    response = shell.ok("llm-send", "--wait", text="later")
    prompt, text, end = turn()
    assert (prompt["text"], text["text"] + "\n", end["outcome"]) == ("later", response, "done")
    world.tmux("kill-pane", "-t", world.panes()[-1])
    assert shell.finish(process) == (0, "", "")
