import pytest

from tests.conformance.profile import PROFILES
from tests.harness.sandbox import Sandbox


@pytest.fixture
def world():
    made = Sandbox()
    yield made
    made.close()


@pytest.fixture(params=PROFILES, ids=lambda profile: profile.name)
def profile(request):
    if reason := request.param.skips.get(request.node.originalname):
        pytest.skip(f"{request.param.name}: {reason}")
    return request.param


@pytest.fixture
def start(profile, world, backend):
    """Opens an editor whose agent is this one, launched with these arguments."""

    def start(*arguments, options=(), **editor):
        agents = {profile.name: {"cmd": world.command(profile.name, *arguments)}}
        base = {"agent": profile.name, "backend": backend, "agents": agents, "split": {"size": 0.5}}
        return world.editor(options=base | {"stale_after": 120} | dict(options), **editor)

    return start


@pytest.fixture
def editor(start):
    return start()
