import pkgutil
import zlib
from collections import defaultdict

import pytest

from tests.conformance import profiles
from tests.conformance.profile import PROFILES, Profile
from tests.harness.own import OWN
from tests.harness.sandbox import Sandbox


def profile_of(item):
    found = item.callspec.params.get("profile") if hasattr(item, "callspec") else None
    return found if isinstance(found, Profile) else None


def pytest_ignore_collect(collection_path):
    """With an adapter from outside, not the cases that are about one of ours."""
    ours = {module.name for module in pkgutil.iter_modules(profiles.__path__)} | {
        "approving",
        "own",
    }
    return True if OWN and ours & set(collection_path.stem.split("_")[1:2]) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks one case of each test as `sample`. Its name picks it, so a new test moves no other."""
    tests = defaultdict(list)
    for item in items:
        profile = profile_of(item)
        if not (profile and profile.reason_to_skip(item.originalname)):
            tests[item.function].append(item)
    for function, cases in tests.items():
        cases[zlib.crc32(function.__name__.encode()) % len(cases)].add_marker("sample")


@pytest.fixture
def world():
    made = Sandbox()
    yield made
    made.close()


@pytest.fixture(params=PROFILES, ids=lambda profile: profile.name)
def profile(request):
    if reason := request.param.reason_to_skip(request.node.originalname):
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
