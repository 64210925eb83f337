"""The simulator's memory, made to tell which pages have changed and to have them put back."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isalab.binary import Executable
from isalab.sim.memory import PAGE_BITS, WRITABLE, Memory
from isalab.sim.stepwise import TOUCHED, TOUCHED_EARLIER

PAGE = 1 << PAGE_BITS
ZERO_PAGE = bytes(PAGE)


class Layout(NamedTuple):
    """What is mapped where."""

    numbers: NDArray[np.intp]
    permissions: NDArray[np.uint8]
    moves: NDArray[np.int32]
    heap_end: int
    lowest_mapping: int
    holes: tuple[tuple[int, int], ...]


class WatchedMemory(Memory):
    """Knows which pages may have changed, be it by the program's hand or by the system's."""

    def __init__(self, executable: Executable, page_size: int) -> None:
        self.touched = np.zeros(0, np.uint8)
        super().__init__(executable, page_size)
        self.touched = np.zeros(len(self.pages) + 1, np.uint8)
        for segment in executable.segments:
            self._touched(segment.address, len(segment.data))[:] = TOUCHED

    def _touched(self, address: int, size: int) -> NDArray[np.uint8]:
        offset = address - self.base
        return self.touched[offset >> PAGE_BITS : offset + size + PAGE - 1 >> PAGE_BITS]

    def pieces(self, address: int, size: int, permission: int) -> list[memoryview]:
        pieces = super().pieces(address, size, permission)
        if permission & WRITABLE:
            for piece in pieces:  # a shared page's bytes are not at its address
                offset = np.frombuffer(piece, np.uint8).ctypes.data - self.bytes.ctypes.data
                self._touched(self.base + offset, len(piece))[:] = TOUCHED
        return pieces

    def clear(self, address: int, size: int) -> None:
        super().clear(address, size)
        self._touched(address, size)[:] = TOUCHED

    def _map(self, address: int, size: int, permissions: int) -> None:
        super()._map(address, size, permissions)
        marks = self._touched(address, size)
        marks[marks == TOUCHED_EARLIER] = TOUCHED  # they have been zeroed

    def take_touched(self) -> list[int]:
        """The pages touched since this was last asked."""
        numbers = np.flatnonzero(self.touched[:-1] == TOUCHED)
        self.touched[numbers] = TOUCHED_EARLIER
        return list(numbers.tolist())

    def copy_pages(self, numbers: list[int]) -> dict[int, bytes]:
        data = self.bytes.data
        copies = ((n, bytes(data[n * PAGE : (n + 1) * PAGE])) for n in numbers)
        return {n: ZERO_PAGE if page == ZERO_PAGE else page for n, page in copies}

    def put_pages(self, pages: dict[int, bytes]) -> None:
        data = self.bytes.data
        for number, page in pages.items():
            data[number * PAGE : (number + 1) * PAGE] = page

    def layout(self) -> Layout:
        numbers = np.flatnonzero(self.pages != 0)
        ends = self.heap_end, self._lowest_mapping
        return Layout(numbers, self.pages[numbers], self.moves[numbers], *ends, tuple(self._holes))

    def lay_out(self, layout: Layout) -> None:
        mapped = np.flatnonzero(self.pages != 0)
        self.pages[mapped] = self.moves[mapped] = 0
        self.pages[layout.numbers], self.moves[layout.numbers] = layout.permissions, layout.moves
        self.heap_end, self._lowest_mapping = layout.heap_end, layout.lowest_mapping
        self._holes = list(layout.holes)
