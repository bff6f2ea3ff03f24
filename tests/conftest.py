import signal

import pytest
from hypothesis import settings

from lazy_llm.agents import registry
from tests.harness import own
from tests.harness.world import World

if own.OWN:
    registry.add_folders(own.adapter_folders(own.OWN), own.ROOT, [own.OWN])

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=300
)
settings.load_profile("seeded")

# Under nohup or `&` these are ignored, and every child would inherit that. A handler is not
# inherited.
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(number) is signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


@pytest.fixture
def world():
    made = World()
    yield made
    made.close()


@pytest.fixture(params=["tmux", "terminal"])
def backend(request):
    return request.param


@pytest.fixture
def state(tmp_path, monkeypatch):
    """Points this process's own state and runtime folders at empty ones."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setenv("LAZY_LLM_RUNTIME_DIR", str(tmp_path / "run"))
    return tmp_path / "lazy-llm"
