"""The remote plugin.

Neovim's shared host may load it too, so it imports only pynvim until an engine is needed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pynvim

if TYPE_CHECKING:
    from lazy_llm.editor.engine import Engine


@pynvim.plugin
class LazyLlm:
    """The commands hand over to Lua, so whichever host declared them, our own does the work."""

    def __init__(self, nvim: pynvim.Nvim) -> None:
        self._nvim = nvim
        self._engine: Engine | None = None

    @pynvim.command("LlmSend", nargs="?", range=True, bang=True, eval="<range>")
    def send(self, arguments: list[str], lines: list[int], bang: bool, given: int) -> None:
        command = {
            "args": " ".join(arguments),
            "line1": lines[0],
            "line2": lines[1],
            "range": given,
            "bang": bool(bang),
        }
        self._nvim.exec_lua("require('lazy_llm.commands').send(...)", command, async_=True)

    @pynvim.command("LlmPull", nargs="?")
    def pull(self, arguments: list[str]) -> None:
        self._nvim.exec_lua(
            "require('lazy_llm.commands').pull(...)", {"args": " ".join(arguments)}, async_=True
        )

    @pynvim.function("LlmAskUserQuestion")
    def ask_user_question(self, arguments: list[Any]) -> None:
        """plugin/lazy_llm.vim defines it ahead of the manifest, as no Funcref can cross RPC."""
        # In place of the stub that would call back here.
        self._nvim.command("runtime plugin/lazy_llm.vim")
        self._nvim.call("LlmAskUserQuestion", *arguments, async_=True)

    @pynvim.function("LazyLlmRequest")
    def request(self, arguments: list[Any]) -> None:
        if self._engine is None:
            from lazy_llm.editor.engine import Engine

            self._engine = Engine(self._nvim)
        self._engine.receive(*arguments)
