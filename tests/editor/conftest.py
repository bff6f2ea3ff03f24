import pytest


@pytest.fixture
def scripted(world):
    """Opens an editor whose agent, `mine`, is the scripted marker agent."""

    def scripted(backend="tmux", agent=None, options=(), **editor):
        agents = {"mine": agent or world.repl(ready=["^>"], waiting=[r"\[y/n\] $"])}
        return world.editor(
            options={"agent": "mine", "backend": backend, "agents": agents, **dict(options)},
            **editor,
        )

    return scripted
