import pytest

from lazy_llm import api
from lazy_llm.agents import registry
from tests.harness import fake
from tests.harness.clock import FakeClock


@pytest.fixture
def clock(request, state, monkeypatch):
    monkeypatch.setitem(registry.MANIFESTS, "fake", fake.MANIFEST)
    made = FakeClock(getattr(request, "param", 0))
    yield made
    made.close()


@pytest.fixture
def agent(clock, tmp_path):
    return fake.Program(clock, tmp_path)


@pytest.fixture
def editor(agent):
    return fake.FakeEditor(agent)


@pytest.fixture
def past(agent, monkeypatch):
    """The agent has one earlier conversation, "old", and no other agent has any."""
    agent.archive["old"] = [api.Turn("0", "long ago", "Indeed.", agent.clock.wall() - 60)]
    monkeypatch.setattr(fake.FakeAdapter, "past", agent.archive)
    monkeypatch.setattr(registry, "MANIFESTS", {"fake": fake.MANIFEST})
