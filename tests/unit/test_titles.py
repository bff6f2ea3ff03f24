from types import SimpleNamespace

import pytest

from lazy_llm.agents.claude.transcript import Transcript
from lazy_llm.conversation import jsonl
from lazy_llm.service.titles import title
from tests.harness import records


def transcript(tmp_path, turns):
    world = SimpleNamespace(env={"HOME": str(tmp_path)}, project=tmp_path)
    return Transcript(records.claude(world, "one", turns))


def test_a_first_prompt_costs_only_the_beginning(tmp_path, monkeypatch):
    conversation = transcript(tmp_path, [(f"prompt\n{at}", "x" * 1000) for at in range(5000)])
    parsed, decode = [], jsonl.decode
    monkeypatch.setattr(jsonl, "decode", lambda line: parsed.append(line) or decode(line))
    assert title(conversation) == "prompt 0"
    assert len(parsed) < 500
    assert conversation.newest().prompt == "prompt\n4999"


@pytest.mark.parametrize("size", [70_000, 600_000])
def test_a_long_first_prompt_is_found(tmp_path, size):
    assert title(transcript(tmp_path, [("y" * size, "a"), ("second", "b")])).startswith("yyy")
