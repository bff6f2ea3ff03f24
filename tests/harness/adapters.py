"""A copy of the plugin with one more adapter, from tests/fixtures."""

import shutil

from tests.harness.world import ROOT


def editor_with(world, name, options=(), **arguments):
    plugin = world.root / "plugin"
    for folder in ("lazy_llm", "lua", "plugin", "rplugin"):
        shutil.copytree(ROOT / folder, plugin / folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "pyproject.toml", plugin)
    shutil.copytree(
        ROOT / "tests/fixtures" / name, plugin / "lazy_llm/agents" / name, dirs_exist_ok=True
    )
    (plugin / "lazy_llm/agents" / name / "__init__.py").touch()
    options = {"agent": name, "backend": "tmux", "agents": {name: world.repl()}, **dict(options)}
    return world.editor(plugin=plugin, options=options, **arguments)
