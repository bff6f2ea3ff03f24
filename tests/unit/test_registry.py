"""Adapters that came later take nothing from agents that users had defined."""

import pytest

from lazy_llm import config
from lazy_llm.agents import registry


def specs(**agents):
    return registry.specs(config.parse({"agents": agents}))


@pytest.mark.parametrize("name", registry.NEWER)
def test_patterns_make_a_marker_agent_unless_the_adapter_is_named(name):
    for own, adapter in [
        ({}, name),
        ({"busy": ["x"]}, "marker"),
        ({"waiting": ["x"]}, "marker"),
        ({"ready": ["x"], "adapter": name}, name),
    ]:
        spec = specs(**{name: {"cmd": [name], **own}})[name]
        assert spec.manifest.name == registry.Spec.from_tag(spec.tag()).manifest.name == adapter


def test_patterns_never_displaced_the_first_adapters():
    assert specs(claude={"cmd": ["claude"], "ready": ["x"]})["claude"].manifest.name == "claude"


def test_a_users_own_agent_stays_the_default_and_is_recognised_first():
    names = list(specs(mine={"cmd": ["qwen"]}))
    assert names.index("aider") < names.index("mine") < names.index("qwen")
