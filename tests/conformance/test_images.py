"""An attached image reaches the model, with its prompt."""

import base64

from tests.harness.pictures import png, size


def test_an_image_reaches_the_model(world, editor, profile):
    def turn(count, *images):
        editor.wait_responses(count)
        editor.wait_state("READY")
        assert len(world.received()) == count
        assert editor.queue() == []
        got = [base64.b64decode(one) for one in world.received("images")[-1].split()]
        for image in images:
            assert image in got if profile.images == "exact" else size(image) in map(size, got)
        return world.received()[-1]

    copied, ignored, outside = png(40, 30), png(50, 30), png(60, 30)
    (world.root / "copied").write_bytes(copied)
    world.script("pngpaste", f"cat {world.root}/copied")
    editor.command("Llm image")
    editor.until(lambda: "clipboard-" in editor.prompt_text())
    editor.keys(":w<CR>")  # with no text, to an agent that has yet to start
    turn(1, copied)

    (world.project / ".gitignore").write_text("*.PNG\n")
    (world.project / "it's [1].PNG").write_bytes(ignored)
    (world.root / "no suffix").write_bytes(outside)
    editor.lua("require('lazy_llm').image(...)", ["it's [1].PNG", str(world.root / "no suffix")])
    editor.until(lambda: "suffix" in editor.prompt_text())
    question = "compare them" + "\n\nand enough lines to be folded" * 30
    editor.nvim.api.buf_set_lines(0, -2, -1, True, question.split("\n"))
    editor.keys(":w<CR>")
    assert turn(2, ignored, outside).count(question) == 1
    assert not editor.notices("prompt.altered")
