"""The guest's memory: one flat array, of which the host backs only what is touched.

    base: the executable | the heap, growing up ... mappings, growing down | a gap | the stack

A table of permissions, one byte a page, lets the executor check an access with two tests. The gap
is wide, so that even a huge frame lands in it and is seen as a stack overflow. A shared page fails
the second test, and only then is it looked up in `moves`, so that other accesses pay nothing.
"""

from bisect import bisect_left

import numpy as np

from isalab import confinement
from isalab.binary.executable import Executable
from isalab.diagnostics import InputError

ADDRESS_SPACE = 2 << 30
MEMORY_LIMIT = 3 << 29  # the executable, the heap and mappings together
STACK_SIZE = 8 << 20
PAGE_BITS = 12
READABLE, WRITABLE, MAPPED = 1, 2, 4  # the first two as in mmap
STALE = 8  # not mapped now, but not zero either
SHARED_SHIFT = 4  # a shared page has its permissions here instead
SHARED = MAPPED << SHARED_SHIFT


class BadAddress(Exception):
    """A system call was given memory that the program may not use."""


class Memory:
    def __init__(self, executable: Executable, page_size: int) -> None:
        segments = [segment for segment in executable.segments if segment.size]
        if not segments:
            raise InputError("error: the executable has nothing to load")
        self.page_size = page_size
        self.base = min(segment.address for segment in segments) & -page_size
        end = max(segment.address + segment.size for segment in segments)
        room = confinement.guest_bytes(MEMORY_LIMIT)
        if end - self.base > room:
            size, limit = (end - self.base) >> 20, room >> 20
            raise InputError(f"error: the program spans {size} MB; a guest's limit is {limit} MB")
        if not 0 < self.base < 1 << 62:
            raise InputError(f"error: a program cannot be loaded at {self.base:#x}")
        try:
            self.bytes = np.zeros(ADDRESS_SPACE, np.uint8)
        except MemoryError:
            space = f"{ADDRESS_SPACE >> 30} GB of address space"
            raise InputError(f"error: the host refused the {space} that a guest needs") from None
        self.pages = np.zeros(ADDRESS_SPACE >> PAGE_BITS, np.uint8)
        self.moves = np.zeros(len(self.pages), np.int32)  # how far off a shared page's bytes are
        for address, data, size, is_writable, _ in segments:
            first = address & -page_size
            pages = self._pages(first, self.round_up(address + size) - first)
            pages[:] |= MAPPED | READABLE | WRITABLE * is_writable
            offset = address - self.base
            self.bytes[offset : offset + min(len(data), size)] = np.frombuffer(
                data[:size], np.uint8
            )
        self.heap_start = self.heap_end = self.round_up(end)
        self._lowest_mapping = self._mappings_end = self.base + room
        self._holes: list[tuple[int, int]] = []  # sorted; unmapped ranges among the mappings
        self.stack_end = self.base + ADDRESS_SPACE
        self.stack_start = self.stack_end - STACK_SIZE
        self._map(self.stack_start, STACK_SIZE, READABLE | WRITABLE)

    def round_up(self, size: int) -> int:
        return -(-size // self.page_size) * self.page_size

    def _pages(self, address: int, size: int) -> np.ndarray:
        offset = address - self.base
        return self.pages[offset >> PAGE_BITS : (offset + size - 1 >> PAGE_BITS) + 1]

    def permits(self, address: int, size: int, permission: int) -> bool:
        if not self.base <= address <= self.stack_end - size:
            return False
        return bool((self._pages(address, size) & (permission | permission << SHARED_SHIFT)).all())

    def is_shared(self, address: int, size: int) -> bool:
        """Whether any of a range is."""
        return bool((self._pages(address, size) & SHARED).any())

    def is_past_the_stack(self, address: int, stack_pointer: int) -> bool:
        """Whether an access that failed was to a frame for which the stack had no room."""
        has_own_stack = stack_pointer < self.stack_start and self.permits(stack_pointer, 1, MAPPED)
        is_in_frame = stack_pointer - self.page_size <= address < self.stack_start
        return is_in_frame and stack_pointer != 0 and not has_own_stack

    def pieces(self, address: int, size: int, permission: int) -> list[memoryview]:
        """Where a range's bytes are: in one piece, unless some are shared."""
        if size == 0:
            return []
        if not self.permits(address, size, permission):
            raise BadAddress
        offset, end, pieces = address - self.base, address - self.base + size, []
        if not self.is_shared(address, size):
            return [self.bytes[offset:end].data]
        while offset < end:
            page = offset >> PAGE_BITS
            move, stop = int(self.moves[page]), min(page + 1 << PAGE_BITS, end)
            if self.pages[page] & SHARED and not move:
                raise BadAddress
            pieces.append(self.bytes[offset + move : stop + move].data)
            offset = stop
        return pieces

    def read(self, address: int, size: int) -> bytes:
        return b"".join(self.pieces(address, size, READABLE))

    def write(self, address: int, data: bytes) -> None:
        done = 0
        for piece in self.pieces(address, len(data), WRITABLE):
            piece[:] = data[done : done + len(piece)]
            done += len(piece)

    def clear(self, address: int, size: int) -> None:
        self.bytes[address - self.base :][:size] = 0

    def string(self, address: int, limit: int) -> bytes:
        """The bytes before a NUL, or more than `limit` of them if there is none."""
        text = b""
        while len(text) <= limit and b"\0" not in text:
            start = address + len(text)
            text += self.read(start, self.round_up(start + 1) - start)
        return text.partition(b"\0")[0]

    def _map(self, address: int, size: int, permissions: int) -> None:
        pages = self._pages(address, size)
        if size and (pages & STALE).any():
            offset = address - self.base
            contents = self.bytes[offset : offset + size].view(np.int64).reshape(len(pages), -1)
            # Writing to the pages that are zero already would make the host back them.
            contents[contents.any(axis=1)] = 0
        pages[:] = MAPPED | permissions

    def set_heap_end(self, end: int) -> int:
        """As brk: the new end, or the old one if that cannot be had."""
        if self.heap_start <= end <= self._lowest_mapping:
            old, new = self.round_up(self.heap_end), self.round_up(end)
            if new > old:
                self._map(old, new - old, READABLE | WRITABLE)
            elif new < old:
                self._pages(new, old - new)[:] = STALE
            self.heap_end = end
        return self.heap_end

    def allocate(self, size: int, permissions: int) -> int | None:
        """Map zeroed pages, and give their address; None if there is no room."""
        size = self.round_up(size)
        for index, (start, end) in enumerate(self._holes):
            if end - start >= size:
                self._holes[index : index + 1] = [(start + size, end)] * (end - start > size)
                break
        else:
            start = self._lowest_mapping - size
            if start < self.heap_end:
                return None
            self._lowest_mapping = start
        self._map(start, size, permissions)
        return start

    def replace(self, start: int, size: int, permissions: int) -> None:
        """Put zeroed pages in the place of a mapping."""
        self._unmap(start, self.round_up(size))
        self._map(start, self.round_up(size), permissions)

    def _unmap(self, start: int, size: int) -> None:
        self._pages(start, size)[:] = STALE
        self.moves[start - self.base >> PAGE_BITS :][: size >> PAGE_BITS] = 0

    def set_aside(self, size: int) -> int | None:
        """As `allocate`, but the pages can be reached only through `redirect`."""
        if start := self.allocate(size, 0):
            self._unmap(start, size)
        return start

    def share(self, start: int, size: int) -> None:
        """A fresh mapping keeps its permissions, but has no bytes until it is redirected."""
        self._pages(start, size)[:] <<= SHARED_SHIFT

    def redirect(self, page: int, home: int) -> None:
        self.moves[page - self.base >> PAGE_BITS :][: self.page_size >> PAGE_BITS] = home - page

    def is_mapping(self, address: int, size: int) -> bool:
        """Whether all of a range came from `allocate`, and is still there."""
        is_inside = self._lowest_mapping <= address < address + size <= self._mappings_end
        return is_inside and address % self.page_size == 0 and self.permits(address, size, MAPPED)

    def release(self, start: int, size: int) -> None:
        end = start + self.round_up(size)
        self._unmap(start, end - start)
        index = bisect_left(self._holes, (start, end))
        if index < len(self._holes) and self._holes[index][0] == end:
            end = self._holes.pop(index)[1]
        if index and self._holes[index - 1][1] == start:
            index -= 1
            start = self._holes.pop(index)[0]
        if start == self._lowest_mapping:
            self._lowest_mapping = end
        else:
            self._holes.insert(index, (start, end))

    def protect(self, address: int, size: int, permissions: int) -> None:
        if not self.permits(address, size, MAPPED):
            raise BadAddress
        pages = self._pages(address, self.round_up(size))
        pages[:] = (MAPPED | permissions) << np.where(pages & SHARED, SHARED_SHIFT, 0)
