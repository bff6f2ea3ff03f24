"""pi's own traps: a session tree, hidden arguments, and a box that looks like its menus."""

import pytest

from tests.conformance import steps
from tests.conformance.profiles import pi
from tests.harness import chat, dialog

pytestmark = [
    pytest.mark.parametrize("profile", [pi.PROFILE], ids=["pi"]),
    pytest.mark.parametrize("backend", ["tmux"]),
]
either_way = pytest.mark.parametrize("by_hand", [False, True], ids=["launched", "by-hand"])
UP = "\x1b[A"


def opened(start, by_hand, *arguments):
    editor = start(*arguments)
    if by_hand:
        steps.start_by_hand(editor, "tmux", "pi", *arguments)
    editor.command("Llm use pi" if by_hand else "Llm open")
    editor.wait_state("READY")
    return editor


def press(editor, *moves):
    """Each is what the screen must show, and the keys to press then."""
    for words, keys in moves:
        editor.until(lambda words=words: words in editor.agent_screen())
        editor.agent_type(keys)


def see(editor, words):
    """Once lazy-llm has noticed a later key, it has seen these words too."""
    press(editor, (words, "x"))
    editor.until(lambda: "draft" in editor.agents()["pi"].get("hold", ""))
    editor.agent_type("\x15")
    editor.until(lambda: "hold" not in editor.agents()["pi"])


def responses(editor, *prompts):
    """Newest first."""
    __tracebackhide__ = True
    editor.wait_state("READY")
    for number, prompt in enumerate(prompts, 1):
        assert editor.pull(number) == f"Reply to: {prompt}"
    steps.pull_error(editor, "9", f" {len(prompts)} response")


@either_way
def test_pulls_follow_the_tree_a_fork_and_a_resume(start, by_hand):
    editor = opened(start, by_hand)
    editor.ask("one")
    editor.ask("two")
    steps.command(editor, "/tree")
    press(editor, ("› • assistant: Reply to: two", UP), ("› • user: two", UP))
    press(editor, ("› • assistant: Reply to: one", "\r"), ("→ No summary", "\r"))
    see(editor, "Navigated to")
    if by_hand:
        steps.pull_error(editor, "", "/tree records nothing", "error.Unrecorded")
    else:
        responses(editor, "one")
    editor.ask("three")
    responses(editor, "three", "one")

    steps.command(editor, "/fork")
    press(editor, ("› three", "\r"), ("Forked to", "\x15"))
    see(editor, "Forked to")
    responses(editor, "one")
    editor.ask("four")
    responses(editor, "four", "one")

    steps.command(editor, "/new")
    editor.ask("one")
    responses(editor, "one")
    steps.command(editor, "/hotkeys")
    responses(editor, "one")

    steps.command(editor, "/resume")
    press(editor, ("Resume Session", '"four"'))
    editor.until(lambda: '> "four"' in editor.agent_screen())
    editor.agent_type("\r")
    see(editor, "Resumed session")
    responses(editor, "four", "one")


@pytest.mark.parametrize("files", [{}, pi.DECORATED.files], ids=["plain", "decorated"])
def test_hand_started_copies_never_cross_and_a_headless_run_is_none(world, editor, files):
    steps.write(files, world.home)
    headless = editor.shell("tmux")
    editor.agent_type(world.typed_command("pi", "-p", "[[stall]]"), headless)
    world.until(world.received)
    labels = [steps.start_by_hand(editor, "tmux", "pi") for _ in range(2)]
    assert headless not in [row.get("terminal") for row in editor.request("list")]

    def use(label):
        editor.command(f"Llm use {label}")
        editor.wait_kind("agent.target", naming=label)
        editor.wait_state("READY")

    for label in labels:
        use(label)
        steps.pull_error(editor, "", "no responses yet")
        editor.ask(f"for {label}")
        editor.ask("for both")
    for label in labels:
        use(label)
        responses(editor, "for both", f"for {label}")

    editor.send("slowly [[hold go]]")
    editor.send("/new is text")
    editor.until(lambda: "Reply to: s" in editor.agent_screen())
    editor.wait_state("BUSY", queued=1)
    steps.open_gate(world, "go")
    editor.wait_responses(6)
    steps.command(editor, "/quit")
    editor.wait_state("CLOSED")
    editor.agent_type(world.typed_command("pi", "--continue"), label)
    editor.until(lambda: label in [row.get("terminal") for row in editor.request("list")])
    use(label)
    assert editor.pull(4) == f"Reply to: for {label}"


@either_way
def test_with_no_session_the_screen_confirms_and_a_pull_says_why(world, start, by_hand):
    editor = opened(start, by_hand, "--no-session")
    editor.send("one")
    editor.send("two")
    editor.until(lambda: world.received() == ["one", "two"] and editor.queue() == [])
    editor.wait_state("READY")
    steps.pull_error(editor, "", "--no-session", "error.Unrecorded")
    assert not editor.notices("unsent")


def test_shell_lines_lookalikes_and_interrupts(world, start):
    editor = start(options={"view": "chat"})
    lookalike = "a menu?\n>\n" + "─" * 20 + "\nescape to cancel"
    editor.ask(lookalike)
    steps.command(editor, "!until [ -e ../go ]; do sleep 0.1; done; echo printed-$((6*7))")
    editor.send("!not a command")
    editor.wait_state("BUSY", queued=1)
    steps.open_gate(world, "go")
    chat.wait(editor, "printed-42", "> !not a command")
    editor.wait_responses(2)

    editor.send("[[run]]")
    dialog.wait(editor, "touch made-by-agent.txt")
    editor.command("Llm interrupt")
    editor.wait_state("READY")
    assert not (world.project / "made-by-agent.txt").exists()

    editor.send("[[stall]]")
    world.until(lambda: world.received()[-1] == "[[stall]]")
    editor.wait_state("BUSY")
    editor.command("LlmSend! too late")
    editor.until(lambda: "Steering: too late" in editor.agent_screen())
    editor.command("Llm interrupt")
    editor.wait_kind("unsent.untaken")
    assert editor.ask("last") == "Reply to: last"
    assert world.received() == [lookalike, "\u200b!not a command", "[[run]]", "[[stall]]", "last"]


@either_way
def test_after_setup_any_session_folder_is_followed(world, start, by_hand):
    steps.set_up(start(), "pi")
    editor = opened(start, by_hand)
    editor.ask("one")
    (first,) = editor.until(lambda: editor.request("resume.ids"))
    steps.command(editor, "/quit")
    editor.wait_state("CLOSED")

    editor = opened(start, by_hand, "--session-dir", str(world.root / "elsewhere"))
    editor.ask("two")
    responses(editor, "two")
    terminal = editor.terminal()
    editor.command(f"Llm resume {first}")
    editor.wait_kind("resume.done")
    responses(editor, "one")
    assert (editor.terminal(), world.received()) == (terminal, ["one", "two"])
