"""What adapters share: the log reader, the box, mode cycles, resume flags and vitals."""

import json

import pytest

from lazy_llm import api


class Tree(api.Logged):
    def part(self, record):
        role = api.Role.PROMPT if record["text"].islower() else api.Role.TEXT
        return api.Part(role, id=record["id"], parent=record["parent"])

    def prompt(self, record):
        return record["text"], None

    def read(self, record, turn):
        yield api.Text(turn, record["text"])


@pytest.mark.parametrize(
    ("records", "wanted"),
    [
        ("a A:a b:A B:b", ["aA", "bB"]),
        ("a A:a b:A B:b c:A C:c", ["aA", "cC"]),  # back to before b
        ("a A:a b B:b", ["bB"]),  # back to before the first prompt
        ("a A:a b:lost B:b", ["aA", "bB"]),
        ("a A:a b:A B:b c:A C:c d:lost D:d", ["aA", "cC", "dD"]),
    ],
)
def test_only_the_newest_branch_counts_and_a_lost_record_hides_nothing(tmp_path, records, wanted):
    rows = (record.partition(":") for record in records.split())
    lines = (json.dumps({"id": name, "text": name, "parent": up or None}) for name, _, up in rows)
    (tmp_path / "log").write_text("\n".join(lines))
    turns = list(Tree(tmp_path / "log").turns())
    assert [turn.prompt + turn.response for turn in reversed(turns)] == wanted


def test_a_rule_in_a_draft_is_not_the_boxs():
    rule, draft = "─" * 30, ["> a", "─" * 10, "b"]
    box = api.screens.box(api.Screen.of("\n".join(["said", rule, *draft, rule, "hint", ""])))
    assert (box.above, box.rows, box.below) == (["said"], draft, ["hint"])


def test_the_modes_on_the_way_wrap_round():
    cycle = ["a", "b", "c", "d"]
    assert api.cycling.between(cycle, "c", "b") == ["d", "a"]
    assert api.cycling.between(cycle, "a", "a") == api.cycling.between(cycle, "a", "b") == []
    assert api.cycling.between(cycle, None, "a") is None


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("x -c --resume old --model m", "x --model m"),
        ("x --resume=old -r --model m", "x --model m"),
        ("sh -c x -c", "sh -c x"),
    ],
)
def test_a_resume_drops_the_flags_that_would_overrule_it(given, kept):
    def resuming(command):
        rule = api.ProcessRule("x")
        return " ".join(api.arguments.resuming(command.split(), rule, ["--resume", "-r"], ["-c"]))

    assert resuming(f"{given} --resume new") == f"{kept} --resume new"
    assert resuming(given) == given


def test_a_size_is_kept_until_a_compaction():
    full = api.Vitals(model="m", tokens=900, context=90)
    assert api.Vitals().over(full) == full
    assert api.Vitals(compacted=True).over(full) == api.Vitals(model="m")
    assert api.Vitals(context=5, compacted=True).over(full) == api.Vitals(model="m", context=5)
