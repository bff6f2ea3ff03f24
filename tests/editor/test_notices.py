def test_long_notices_show_without_a_hit_enter_prompt(world, scripted):
    editor = scripted("terminal", screen=True)
    editor.lua("vim.notify = Seen.built_in_notify")
    editor.keys("ibefore ")
    for level in ("info", "warn", "error"):
        editor.lua("local level, words = ...; require('lazy_llm.notify')[level](words)", level, "word " * 60 + level)
    editor.until(lambda: all(f"word {level}" in world.screen(editor.pane) for level in ("info", "warn", "error")))
    assert not editor.nvim.api.get_mode()["blocking"]
    editor.keys("after<Esc>:LlmPull 0<CR>")
    editor.until(lambda: "numbered from 1" in world.screen(editor.pane))
    assert not editor.nvim.api.get_mode()["blocking"]
    assert editor.lines() == ["before after"]
    assert "word error" in editor.nvim.call("execute", "messages")
