"""What an interpreted program runs in: its memory, and the functions that it cannot see into."""

import struct
from collections.abc import Callable, Mapping, Sequence

from isalab.gimple.evaluate import FORMATS
from isalab.gimple.types import Type, round_up

Number = int | float
FIRST_ADDRESS = 4096  # the page below is left out, to catch null pointers


class Fault(Exception):
    """The interpreted program did something that has no meaning."""


class World:
    """One flat memory: static data and the heap grow up from the bottom, and the stack down.

    Each of the `externals` is called with the world and then the call's arguments, as numbers.
    """

    def __init__(
        self, externals: Mapping[str, Callable[..., Number | None]], size: int = 1 << 24
    ) -> None:
        self.externals = externals
        self.memory = bytearray(size)
        self.data_end, self.stack_pointer = FIRST_ADDRESS, size

    def call(self, name: str, args: Sequence[Number]) -> Number | None:
        if name not in self.externals:
            raise Fault(f"'{name}' is not defined")
        return self.externals[name](self, *args)

    def allocate(self, size: int, align: int) -> int:
        """Zeroed memory that lasts for ever."""
        address = round_up(self.data_end, align)
        self.data_end = address + max(size, 1)
        self._check_room()
        return address

    def push(self, size: int, align: int) -> int:
        """Memory that lasts until `stack_pointer` is put back."""
        self.stack_pointer = (self.stack_pointer - size) // align * align
        self._check_room()
        return self.stack_pointer

    def read(self, address: int, size: int) -> bytes:
        self._check(address, size)
        return bytes(self.memory[address : address + size])

    def write(self, address: int, data: bytes) -> None:
        self._check(address, len(data))
        self.memory[address : address + len(data)] = data

    def load(self, address: int, type: Type) -> Number:
        self._check(address, type.size, align=type.size)
        value: Number = struct.unpack_from(FORMATS[type], self.memory, address)[0]
        return value

    def store(self, address: int, type: Type, value: Number) -> None:
        self._check(address, type.size, align=type.size)
        struct.pack_into(FORMATS[type], self.memory, address, value)

    def _check(self, address: int, size: int, align: int = 1) -> None:
        is_data = FIRST_ADDRESS <= address <= self.data_end - size
        if not (is_data or self.stack_pointer <= address <= len(self.memory) - size):
            raise Fault(f"there is no memory at {address:#x}")
        if address % align:
            raise Fault(f"misaligned access of {size} bytes at {address:#x}")

    def _check_room(self) -> None:
        if self.data_end > self.stack_pointer:
            raise Fault("out of memory: the stack has met the data")
