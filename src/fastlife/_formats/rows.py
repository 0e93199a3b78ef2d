"""Rows of a picture, a character to a cell, gathered into blocks a batch at a time."""

import numpy as np

from fastlife._plane.cells.blocks import NO_BLOCKS, Blocks

_BATCH = 1 << 16  # characters, whose arrays stay in cache


class Rows:
    """Takes rows in which anything but `.` and a space is alive."""

    def __init__(self) -> None:
        self._parts = [NO_BLOCKS]
        self._texts: list[str] = []
        self._places: list[int] = []  # of each text: its row, its column and where it starts
        self._size = 0

    def add(self, row: int, col: int, text: str) -> None:
        for start in range(0, len(text), _BATCH):
            self._texts.append(piece := text[start : start + _BATCH])
            self._places += row, col + start, self._size
            self._size += len(piece)
            if self._size >= _BATCH:
                self._gather()

    def _gather(self) -> None:
        codes = np.frombuffer("".join(self._texts).encode(), np.uint8)
        live = np.flatnonzero((codes != ord(".")) & (codes != ord(" ")))
        rows, cols, starts = np.array(self._places, np.int64).reshape(-1, 3).T
        text = np.searchsorted(starts, live, side="right") - 1
        self._parts.append(Blocks.from_cells(rows[text], (cols - starts)[text] + live))
        self._texts, self._places, self._size = [], [], 0

    def blocks(self) -> Blocks:
        self._gather()
        return Blocks.union(self._parts)
