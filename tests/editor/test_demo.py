def test_send_and_pull(world, backend):
    editor = world.editor(options={"agent": "demo", "backend": backend})
    for word in ("one", "two"):
        editor.command(f"LlmSend {word}")
    replies = editor.wait_responses(2)
    assert replies[0] == "## Demo reply 1\n\nYou wrote 1 line(s), starting:\n\n```text\none\n```"
    assert editor.pull("1:2") == f"{replies[1]}\n\n--- Response 2 ---\n\n{replies[0]}"
