"""What is peculiar to Codex: its daemon, its folder, its two question tools, and its forks."""

import json
from contextlib import suppress

import psutil
import pytest

from lazy_llm.agents.codex import commands
from tests.conformance import steps
from tests.conformance.profile import PROFILES
from tests.harness import dialog
from tests.harness.sandbox import reply

PROFILE = next(profile for profile in PROFILES if profile.name == "codex")
DAEMON = {"RIG_CODEX_DAEMON": "1"}
DATABASE, CHECKS = "Which database should the service use?", "Which checks should run on commit?"
only_tmux = pytest.mark.parametrize("backend", ["tmux"])


@pytest.fixture
def profile():
    return PROFILE


def by_hand(editor, backend, name, *arguments, variables="RIG_CODEX_DAEMON=1"):
    label = editor.shell(backend)
    editor.agent_type(f"{variables} {editor.world.typed_command('codex', *arguments)}", label)
    editor.until(
        lambda: any(
            agent.get("terminal") == label and "queued" in agent for agent in editor.request("list")
        )
    )
    editor.until(lambda: "Ask Codex" in editor.agent_screen(label))
    use(editor, name)
    editor.wait_state("READY")
    assert editor.terminal() == label
    return label


def use(editor, name):
    editor.command(f"Llm use {name}")
    editor.until(lambda: editor.status().get("agent") == name)


def paste_prompt(editor, text):
    editor.agent_type(f"\x1b[200~{text}\x1b[201~\r")


def daemon_writes(world):
    for process in world.processes():
        with suppress(psutil.NoSuchProcess):
            if "--managed-daemon" in process.cmdline() and any(
                "rollout-" in f.path for f in process.open_files()
            ):
                return True
    return False


def choose(editor, words):
    editor.until(lambda: words in editor.agent_screen())
    editor.agent_type("\r")


def test_two_copies_that_share_the_daemon_never_cross(world, backend):
    editor = world.editor(options={"backend": backend, "stale_after": 120})
    by_hand(editor, backend, "codex")
    assert editor.ask("[[say rich]]") == reply("rich")
    assert daemon_writes(world)
    by_hand(editor, backend, "codex-2")
    steps.pull_error(editor, "", "no responses yet")
    paste_prompt(editor, "by hand in the second")
    editor.wait_responses(2)
    editor.command("Llm broadcast for both")
    editor.wait_responses(4)
    both = "Reply to: for both\n\n--- Response 2 ---\n\n"
    assert editor.pull("1:2") == both + "Reply to: by hand in the second"
    use(editor, "codex")
    assert editor.pull("1:2") == both + reply("rich")

    steps.command(editor, "/clear")
    editor.until(lambda: "for both" not in editor.agent_screen())
    assert editor.ask("for both") == "Reply to: for both"
    steps.pull_error(editor, "2", "there is 1 response")
    texts = ["!touch x", "/clear", "look at @READ", "two\n\tlines"]
    for text in texts:
        editor.ask(text)
    assert world.received() == ["[[say rich]]", "by hand in the second", *["for both"] * 3, *texts]


@only_tmux
def test_with_the_daemon_a_resumed_copy_has_its_history_and_its_dialogs(world, backend):
    editor = world.editor()
    label = by_hand(editor, backend, "codex")
    editor.ask("[[say rich]]")
    steps.command(editor, "/exit")
    editor.wait_state("CLOSED")
    assert editor.pull() == reply("rich")
    editor.kill()
    world.type(label, f"RIG_CODEX_DAEMON=1 {world.typed_command('codex', 'resume', '--last')}")
    world.until(
        lambda: "Quoted advice" in world.screen(label) and "Ask Codex" in world.screen(label)
    )

    editor = world.editor()
    use(editor, "codex")
    editor.wait_state("READY")
    assert editor.pull() == reply("rich")
    editor.send("[[run]]")
    dialog.enter(editor, "touch made-by-agent.txt")
    editor.keys("1<CR>")
    world.until((world.project / "made-by-agent.txt").exists)
    assert editor.wait_responses(1) == ["I will create the file.\n\nThe tool has finished."]
    assert daemon_writes(world)


@only_tmux
def test_after_setup_a_launched_copy_keeps_the_daemon(world, start):
    editor = start(env=DAEMON)
    steps.set_up(editor, "codex")
    assert editor.ask("[[say rich]]") == reply("rich")
    assert daemon_writes(world)
    thread = next((world.home / ".codex").glob("sessions/*/*/*/*.jsonl")).stem[-36:]
    assert thread[:29] in world.tmux("display", "-p", "-t", editor.terminal(), "#{pane_title}")


def test_codex_home_is_honoured(world, start, backend):
    folder = world.root / "elsewhere"
    editor = start(env={"CODEX_HOME": str(folder)})
    assert editor.ask("[[say rich]]") == reply("rich")
    assert list(folder.glob("sessions/*/*/*/*.jsonl"))
    editor.command("Llm close")
    editor.wait_state("CLOSED")

    editor = world.editor(options={"backend": backend})
    by_hand(editor, backend, "codex", "resume", "--last", variables=f"CODEX_HOME={folder}")
    assert editor.pull() == reply("rich")
    assert not (world.home / ".codex").exists()


@only_tmux
def test_history_follows_a_fork_and_rewinds(world, editor):
    editor.ask("one")
    steps.command(editor, "/fork")
    choose(editor, "Use current Git worktree")
    editor.until(lambda: "Fork created" in editor.agent_screen())
    for kept in ("two", "three"):
        editor.ask(kept)
        editor.ask("a mistake")
        editor.agent_type("\x1b")
        editor.until(lambda: "esc again" in editor.agent_screen())
        editor.agent_type("\x1b")
        editor.wait_state("WAITING")  # Enter would rewind, so nothing may be sent
        choose(editor, "Browsing")
        editor.until(lambda: "draft" in editor.agents()["codex"].get("hold", ""))
        editor.agent_type(PROFILE.erase)
    expected = (
        "Reply to: three\n\n--- Response 2 ---\n\nReply to: two\n\n"
        "--- Response 3 ---\n\nReply to: one"
    )
    assert editor.pull("1:3") == expected
    steps.pull_error(editor, "4", "there are 3 responses")


def test_an_async_question_is_answered_within_its_turn(world, editor):
    editor.send("[[ask]] [[wait]]")
    dialog.enter(editor, DATABASE)
    editor.until(lambda: "2 questions" in editor.agent_screen())
    editor.keys("2<CR>")
    dialog.wait(editor, CHECKS)
    editor.keys("3<CR>")
    world.until(lambda: len(world.received()) == 2)
    answers = json.loads(world.received()[1].split("\n")[1])
    assert [(one["question"], one["answer"]) for one in answers] == [
        (DATABASE, "Postgres"),
        (CHECKS, "Tests"),
    ]
    editor.wait_state("READY")
    assert "2 questions" not in editor.agent_screen()
    words = f"{DATABASE} → Postgres\n{CHECKS} → Tests"
    assert editor.events("Response")[-1]["prompt"] == words

    # After the turn they wait in the queue, where they are plain words too.
    editor.ask("[[ask]]")
    dialog.enter(editor, DATABASE)
    steps.type_draft(editor, "half a thought")
    editor.keys("2<CR>")
    dialog.wait(editor, CHECKS)
    editor.keys("3<CR>")
    editor.until(lambda: editor.queue() == [("waiting", words.replace("\n", " "))])
    editor.agent_type(PROFILE.erase)
    world.until(lambda: len(world.received()) == 4)
    editor.wait_state("READY")
    assert "questionItemId" in world.received()[3]
    assert editor.events("Response")[-1]["prompt"] == words
    assert editor.queue() == []


def test_a_send_waits_at_a_blocking_question_in_50_columns(world, start):
    editor = start(*PROFILE.question_tools[1], options={"split": {"size": 50}})
    editor.send("[[ask]]")
    editor.send("1")
    editor.wait_state("WAITING", queued=1)
    dialog.enter(editor, "One file, no server")
    editor.keys("3<CR>/clear @me<CR>")
    dialog.wait(editor, CHECKS)
    editor.keys("2<CR>")
    world.until(lambda: world.received() == ["[[ask]]", "1"])
    assert json.loads(world.received("tool_result")[0])["answers"] == {
        "database": {"answers": ["None of the above", "user_note: /clear @me"]},
        "checks": {"answers": ["Types"]},
    }


@only_tmux
@pytest.mark.parametrize("model", [(), ("-m", "rig-model")], ids=["script", "function"])
def test_a_command_too_long_for_the_screen_is_shown_whole(world, start, model):
    editor = start(*model, options={"split": {"size": 50}})
    editor.send("[[run]] [[long]]")
    dialog.enter(editor, "step 0:")
    assert "step 79" not in editor.agent_screen()
    editor.keys("<C-d>" * 20)
    assert "step 79:" in dialog.wait(editor, "touch made-by-agent.txt")
    editor.keys("1<CR>")
    world.until((world.project / "made-by-agent.txt").exists)


@only_tmux
def test_an_edit_is_shown_as_its_diff(world, start):
    editor = start("--sandbox", "read-only")
    editor.send("[[run]] [[patch]]")
    assert "made-by-agent.txt  created" in dialog.enter(editor, "+second line")
    editor.keys("1<CR>")
    editor.wait_responses(1)
    assert (world.project / "made-by-agent.txt").read_text() == "first line\nsecond line\n"


@only_tmux
def test_the_shaded_box_of_a_terminal_that_tells_its_colours(world, start):
    world.tmux("set", "-g", "window-style", "fg=#e0e0e0,bg=#101010")
    editor = start(env={"COLORTERM": "truecolor"}, options={"split": {"size": 50}})
    assert editor.ask("hello") == "Reply to: hello"
    assert "────" not in editor.agent_screen()
    steps.type_draft(editor, "half a thought")
    editor.send("[[run]]")
    editor.wait_kind("held.draft")
    editor.agent_type(PROFILE.erase)
    dialog.wait(editor, "touch made-by-agent.txt")
    assert world.received() == ["hello", "[[run]]"]


@only_tmux
def test_the_path_of_an_image_stays_text(world, editor):
    (world.project / "dot.gif").write_bytes(
        b"GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
    )
    editor.ask("dot.gif")
    assert "backticks" in editor.wait_kind("prompt.altered")
    assert world.received() == ["`dot.gif`"]


@only_tmux
def test_codex_knows_each_command_that_is_listed(world, editor):
    for folder in (
        world.home / ".agents",
        world.home / ".codex",
        world.project / ".agents",
        world.project / ".codex",
    ):
        name = f"{folder.parent.name}-{folder.name[1:]}"
        (folder / "skills" / name).mkdir(parents=True)
        (folder / "skills" / name / "SKILL.md").write_text(
            f"---\nname: {name}\ndescription: Tidy up\n---\nTidy.\n"
        )
    editor.command("Llm open")
    editor.wait_state("READY")
    listed = [
        one.name
        for one in commands.find(world.project, world.env)
        if one.source != "built-in skill"
    ]
    assert {"$home-agents", "$home-codex", "$project-agents", "$project-codex"} < set(listed)
    for name in listed:
        editor.agent_type(name)
        # In the menu a description follows, as it does not in the box.
        entry = f"{name.removeprefix('$')}  "
        editor.until(
            lambda entry=entry: any(
                entry in row.rstrip() for row in editor.agent_screen().split("\n")
            )
        )
        editor.agent_type(PROFILE.erase)
        editor.until(lambda: "Ask Codex" in editor.agent_screen())
    steps.command(editor, "$project-agents")
    editor.wait_responses(1)
    skill, prompt = world.received()
    assert (prompt, "Tidy." in skill) == ("$project-agents", True)
