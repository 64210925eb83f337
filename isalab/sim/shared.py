"""Files that exist only in memory (memfd_create), whose pages can be mapped at several addresses.

Each page of such a file has a home among the guest's mappings, which the program cannot name. A
view of the page is redirected there, so the home serves as its physical address.
"""

import errno
from dataclasses import dataclass, field

from isalab.sim.files import failure
from isalab.sim.memory import Memory

MAX_SHARED = 64 << 20  # of a file, and of one mapping of it


@dataclass(eq=False)
class MemoryFile:
    size: int = 0
    homes: list[int] = field(default_factory=list)  # of each page


class SharedMemory:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.files: dict[int, MemoryFile] = {}  # those that are open, by descriptor
        self._views: dict[int, tuple[MemoryFile, int]] = {}  # by address: a file, and which page

    def resize(self, file: MemoryFile, size: int) -> None:
        memory, page = self._memory, self._memory.page_size
        count = memory.round_up(size) // page
        if size > MAX_SHARED:
            raise failure(errno.EFBIG)
        if missing := max(count - len(file.homes), 0) * page:
            if not (start := memory.set_aside(missing)):
                raise failure(errno.ENOSPC)
            file.homes += range(start, start + missing, page)
        while len(file.homes) > count:
            memory.release(file.homes.pop(), page)
        if size < file.size and size % page:
            memory.clear(file.homes[-1] + size % page, -size % page)
        file.size = size
        for address, (viewed, _) in self._views.items():
            if viewed is file:
                self._redirect(address)

    def show(self, file: MemoryFile, offset: int, start: int, size: int) -> None:
        """Make a fresh mapping a view of a file."""
        page = self._memory.page_size
        self._memory.share(start, self._memory.round_up(size))
        for index, address in enumerate(range(start, start + size, page), offset // page):
            self._views[address] = file, index
            self._redirect(address)

    def _redirect(self, address: int) -> None:
        file, index = self._views[address]
        self._memory.redirect(address, file.homes[index] if index < len(file.homes) else address)

    def hide(self, start: int, size: int) -> None:
        """Forget the views in a range that is being unmapped."""
        if self._memory.is_shared(start, size):
            addresses = range(start, start + size, self._memory.page_size)
            self._free({self._views.pop(a)[0] for a in addresses if a in self._views})

    def close(self, descriptor: int) -> None:
        if descriptor in self.files:
            self._free({self.files.pop(descriptor)})

    def _free(self, files: set[MemoryFile]) -> None:
        """A file lasts while it is open or mapped."""
        for file in files.difference(self.files.values(), (f for f, _ in self._views.values())):
            self.resize(file, 0)
