"""Making room, for a time, to show a pane whole in the editor."""

from __future__ import annotations

from contextlib import suppress

from lazy_llm.terminals.tmux.server import Server, TmuxError

FRAME_ROWS = 2
QUESTION = (
    "#{window_id} #{window_layout} #{window_width} #{window_height} #{pane_width} #{pane_height}"
)


class Fitting:
    """It notes the sizes when it is made. `home` is the editor's pane."""

    def __init__(self, server: Server, pane: str, home: str | None) -> None:
        self._server, self._pane = server, pane
        own, editor, *self._policy = server.run(
            ["display-message", "-p", "-t", pane, QUESTION],
            ["display-message", "-p", "-t", home or pane, "#{window_id} #{window_zoomed_flag}"],
            ["show-options", "-wqv", "-t", pane, "window-size"],
        )
        self._window, self._layout, *sizes = own.split(" ")
        self._window_width, self._window_height, self._width, self._height = map(int, sizes)
        window, zoomed = editor.split(" ")
        self._beside = home if window == self._window else None
        self._zoomed = zoomed == "1"
        self._undo: list[list[str]] = []

    def fit(self, columns: int, rows: int) -> None:
        if self._beside is None:
            self._shrink(max(self._width - columns, 0), max(self._height - rows + FRAME_ROWS, 0))
        elif not self._zoomed and (self._width > columns or self._height > rows):
            # Shrinking this window would shrink the editor too. A zoom leaves the pane's size.
            zoom = ["resize-pane", "-Z", "-t", self._beside]
            self._server.run(zoom)
            self._zoomed = True
            undo = ["if-shell", "-F", "-t", self._beside, "#{window_zoomed_flag}", " ".join(zoom)]
            self._undo = [undo]

    def _resize(self, wide: int, tall: int) -> list[str]:
        size = _size(self._window_width - wide, self._window_height - tall)
        return ["resize-window", "-t", self._window, *size]

    def _shrink(self, wide: int, tall: int) -> None:
        if not (wide or tall or self._undo):
            return
        flag = "-w" if self._policy else "-wu"
        self._undo = [
            self._resize(0, 0),
            ["select-layout", "-t", self._window, self._layout],
            ["set-option", flag, "-t", self._window, "window-size", *self._policy],
        ]
        size = _size(self._width - wide, self._height - tall)
        self._server.run(self._resize(wide, tall), ["resize-pane", "-t", self._pane, *size])

    def undo(self) -> None:
        for command in self._undo:
            with suppress(TmuxError):  # the user may have moved the pane since
                self._server.run(command)


def _size(columns: int, rows: int) -> list[str]:
    return ["-x", str(max(columns, 1)), "-y", str(max(rows, 1))]
