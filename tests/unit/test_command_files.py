"""Command files as people save them."""

import os

import pytest

from lazy_llm.agents.claude.adapter import Claude
from lazy_llm.agents.commands import MAX_FILE_BYTES, Command

TEXT = "---\ndescription: Café menu\nargument-hint: <dish>\n---\n\nCook $ARGUMENTS\n"


@pytest.fixture
def own(tmp_path):
    """Writes files, and lists what is not built in."""

    def own(files, project="project"):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        found = Claude.commands(tmp_path / project, {"HOME": str(tmp_path)})
        return [command for command in found if command.source != "built-in"]

    return own


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \t\n"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        "\n\n" + TEXT,
        TEXT.replace("description", "Description "),
        TEXT.replace("Café menu", '"Café menu" # shown'),
        TEXT.replace("Café menu", ">-\n  Café\n  menu"),
        TEXT.replace("<dish>\n---", "<dish>\ntools: [unclosed\n---"),
        TEXT.replace("<dish>\n---", "<dish>") + "description: of the body\n",
        TEXT + "é" * MAX_FILE_BYTES,
        TEXT + " " + "é" * MAX_FILE_BYTES,
    ],
    ids=lambda content: ascii(content[:30]),
)
def test_the_way_of_saving_makes_no_difference(own, content):
    assert own({"project/.claude/commands/cook.md": content}) == [
        Command("/cook", "Café menu", "project", "<dish>")
    ]


@pytest.mark.parametrize(
    ("content", "description", "hint"),
    [
        ("", "", None),
        ("\n# Ship it\nNow $1", "Ship it", "arguments"),
        ("---\n---\nBody", "Body", None),
        ("---\ndescription:\n---\nBody", "Body", None),
        ('---\ndescription: Fix: say "hi"\n---', 'Fix: say "hi"', None),
        ('---\ndescription: "Say \\"hi\\""\n---', 'Say "hi"', None),
        ("---\ndescription: 'It''s'\n---", "It's", None),
        ("---\ndescription: a: b\nargument-hint: [a] [b]\n---", "a: b", "[a] [b]"),
        ("---\ndescription: [WIP]\n# why\nargument-hint: [file]\n---", "[WIP]", "[file]"),
        ("---\ndescription: `x` or\n  *y*: z\nargument-hint: {a}\n---", "`x` or *y*: z", "{a}"),
        ('---\ndescription: "Caf\\u00e9\n  menu"\nargument-hint: 1.10\n---', "Café menu", "1.10"),
        ("---\ndescription: |2 # why\n  One.\n\n  Two: three.\n---", "One. Two: three.", None),
        ("---\ndescription: Tidy # why\nmeta:\n  description: inner\n---", "Tidy", None),
    ],
)
def test_the_description_comes_from_front_matter_or_the_first_line(own, content, description, hint):
    assert own({".claude/commands/x.md": content}) == [Command("/x", description, "user", hint)]


def test_folders_and_symlinks_are_followed(own, tmp_path):
    own(
        {
            "project/.claude/commands/git/deep/push.md": "p",
            "shared/lint.md": "l",
            "shared/skill/SKILL.md": "s",
        }
    )
    folder = tmp_path / "project/.claude/commands"
    (folder / "alias.md").symlink_to(tmp_path / "shared/lint.md")
    (folder / "dangling.md").symlink_to("nowhere")
    (folder / "git/loop").symlink_to(folder)
    (folder / "linked").symlink_to(tmp_path / "shared/skill")
    (folder.parent / "skills").mkdir()
    (folder.parent / "skills/mine").symlink_to(tmp_path / "shared/skill")
    os.mkfifo(folder / "pipe.md")
    assert [command.name for command in own({})] == [
        "/mine",
        "/alias",
        "/git:deep:push",
        "/linked:SKILL",
    ]


def test_the_one_that_claude_code_runs_is_listed(own):
    files = {
        ".claude/commands/a.md": "user's",
        "project/.claude/commands/a.md": "project's",
        "project/.claude/commands/clear.md": "not built in",
        "project/.claude/commands/b.md": "command",
        "project/.claude/skills/folder/SKILL.md": "---\nname: b\n---\nskill",
        "project/.claude/skills/hidden/SKILL.md": "---\nuser-invocable: false\n---",
        "project/.git/HEAD": "",
    }
    assert own(files, "project/sub") == [
        Command("/b", "skill", "project skill"),
        Command("/a", "user's", "user"),
        Command("/clear", "not built in", "project"),
    ]
