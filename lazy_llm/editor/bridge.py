"""Reaching Lua from worker threads. Values travel as RPC arguments, never as source."""

from __future__ import annotations

from concurrent.futures import Future
from typing import Any

import pynvim

from lazy_llm.errors import LlmError

CALL = "return require('lazy_llm.host').call(...)"


class Bridge:
    def __init__(self, nvim: pynvim.Nvim) -> None:
        self._nvim = nvim

    def tell(self, module: str, function: str, *arguments: object) -> None:
        """Run require("lazy_llm.MODULE").FUNCTION(...) without waiting. Calls keep their order."""
        self._nvim.async_call(self._nvim.exec_lua, CALL, module, function, arguments, async_=True)

    def ask(self, module: str, function: str, *arguments: object) -> Any:
        """The same, waiting for its result. Never call it on the RPC loop."""
        future: Future[Any] = Future()

        def run() -> None:
            try:
                future.set_result(self._nvim.exec_lua(CALL, module, function, arguments))
            except Exception as error:
                future.set_exception(LlmError(str(error).partition("\n")[0]))

        self._nvim.async_call(run)
        return future.result()
