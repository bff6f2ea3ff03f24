"""An adapter that was written to `agents.base.Agent`, put into a copy of the plugin."""

import shutil

from tests.harness.world import ROOT


def test_an_adapter_of_the_first_contract_works(world, backend):
    plugin = world.root / "plugin"
    for name in ("lazy_llm", "lua", "plugin", "rplugin"):
        shutil.copytree(ROOT / name, plugin / name)
    shutil.copy(ROOT / "pyproject.toml", plugin)
    shutil.copytree(ROOT / "tests/fixtures/first-contract", plugin / "lazy_llm/agents/elder")
    (plugin / "lazy_llm/agents/elder/__init__.py").touch()
    options = {"agent": "elder", "backend": backend, "agents": {"elder": world.repl()}}
    editor = world.editor(plugin=plugin, options=options)

    assert editor.ask("hello!") == "Exactly: hello\\!"
    assert "Elder escapes" in editor.wait_kind("prompt.altered")
    assert "/wave" in str(editor.request("commands"))
    assert (
        editor.request(
            "reference", parts=[{"path": str(world.project / "a.py"), "reference": True}]
        )
        == "<a.py>"
    )

    editor.send("dialog")
    editor.wait_state("WAITING")
    editor.send("after")
    assert "it asks whether to proceed" in editor.wait_kind("held.other")
    editor.agent_type("y")
    world.until(lambda: world.received() == ["hello\\!", "dialog", "after"])
    assert world.received("tool_result") == ["y"]
    editor.wait_state("READY")
    assert editor.pull("3") == "Exactly: hello\\!"
    editor.command("Llm close")
    world.until((world.home / "released").exists)
