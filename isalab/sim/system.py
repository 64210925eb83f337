"""As much of Linux as a C program with one thread needs: its first stack, and system calls.

Nothing here depends on the host or on the machine being timed. The clock advances one nanosecond
an instruction, and random bytes are always the same. A call that is not served fails with ENOSYS.
"""

import errno
import os
import random
import stat
import struct
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from isalab.binary.executable import Executable
from isalab.diagnostics import InputError
from isalab.isa.evaluate import signed
from isalab.isa.linux import LinuxAbi
from isalab.sim.files import MAX_TRANSFER, Outside, failure
from isalab.sim.memory import READABLE, STACK_SIZE, WRITABLE, BadAddress, Memory
from isalab.sim.shared import MAX_SHARED, MemoryFile, SharedMemory

PROCESS_ID = 1000
MAX_PATH = 4095
SIGPIPE = 13
AT_FDCWD = -100
AT_PHDR, AT_PHENT, AT_PHNUM, AT_PAGESZ, AT_ENTRY, AT_RANDOM = 3, 4, 5, 6, 9, 25
MREMAP_MAYMOVE = MAP_SHARED = 1

# Linux's numbers up to ERANGE, from 1. The host's may differ, so they are matched by name.
_ERRORS = """EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD - ENOMEM EACCES EFAULT
    ENOTBLK EBUSY EEXIST EXDEV ENODEV ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG
    ENOSPC ESPIPE EROFS EMLINK EPIPE EDOM ERANGE"""


class Exited(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


class Killed(Exception):
    def __init__(self, signal: int) -> None:
        self.signal = signal


class System:
    """A method `_name` serves the call of that name. Its arguments are unsigned."""

    def __init__(self, linux: LinuxAbi, memory: Memory, outside: Outside) -> None:
        self._linux, self._memory, self._ask = linux, memory, outside.ask
        self._errors = {name: n for n, name in enumerate(_ERRORS.split(), 1)} | dict(linux.errors)
        self._shared = SharedMemory(memory)
        self._random = random.Random(0)
        self._nanoseconds = 0
        self._changes: dict[int, int] = {}

    def first_stack(self, executable: Executable, arguments: Sequence[bytes]) -> int:
        """Lay out argc, argv, an empty environment and the auxiliary vector; give their address."""
        strings = b"".join(argument + b"\0" for argument in arguments)
        if len(strings) + 8 * len(arguments) > STACK_SIZE // 4:
            raise InputError(f"error: the arguments take over {STACK_SIZE // 4 >> 20} MB")
        # Short arguments, the program's name among them, leave the stack where it was, so that
        # they do not change which cache sets it falls in.
        seed = self._memory.stack_end - 16
        place = seed - len(strings)
        self._memory.write(place, strings + self._random.randbytes(16))
        words = [len(arguments)]
        for argument in arguments:
            words.append(place)
            place += len(argument) + 1
        headers, count = executable.program_headers
        words += [0, 0, AT_PHDR, headers, AT_PHENT, 56, AT_PHNUM, count]
        words += [AT_PAGESZ, self._linux.page_size, AT_ENTRY, executable.entry]
        words += [AT_RANDOM, seed, 0, 0]
        start = (seed - len(strings) - 8 * len(words)) & -4096
        self._memory.write(start, struct.pack(f"<{len(words)}Q", *words))
        return start

    def call(self, registers: Sequence[int], instructions: int) -> dict[int, int]:
        """Serve the call that the registers ask for, and give those that it changes."""
        linux = self._linux
        self._nanoseconds, self._changes = instructions, {}
        name = linux.calls.get(registers[linux.number_register], "unknown")
        arguments = [registers[number] % 2**64 for number in linux.argument_registers]
        try:
            result, has_failed = getattr(self, f"_{name}")(*arguments), 0
        except BadAddress:
            result, has_failed = self._errors["EFAULT"], 1
        except OSError as error:
            code = errno.errorcode.get(error.errno or 0, "")
            known = self._errors.get(code.removeprefix("WSA"))  # as Windows names a few
            result, has_failed = known or self._errors["EIO"], 1
        return {**self._changes, linux.result_register: result, linux.error_register: has_failed}

    def save(self) -> tuple[Any, SharedMemory]:
        """What `restore` needs to put the system back as it is now."""
        return self._random.getstate(), self._copy_of(self._shared)

    def restore(self, saved: tuple[Any, SharedMemory]) -> None:
        self._random.setstate(saved[0])
        self._shared = self._copy_of(saved[1])

    def _copy_of(self, shared: SharedMemory) -> SharedMemory:
        return deepcopy(shared, {id(self._memory): self._memory})

    def _unknown(self, *_: int) -> int:
        raise failure(errno.ENOSYS)

    # The process.

    def _exit(self, status: int, *_: int) -> int:
        raise Exited(status & 0xFF)

    def _getpid(self, *_: int) -> int:
        return PROCESS_ID

    _exit_group, _gettid, _set_tid_address = _exit, _getpid, _getpid

    def _kill(self, process: int, signal: int, *_: int) -> int:
        if process not in (0, PROCESS_ID):
            raise failure(errno.ESRCH)
        if signal > 64:
            raise failure(errno.EINVAL)
        if signal:
            raise Killed(signal)
        return 0

    def _tgkill(self, process: int, thread: int, signal: int, *_: int) -> int:
        return self._kill(thread, signal)

    def _set_thread_area(self, address: int, *_: int) -> int:
        assert self._linux.thread_pointer is not None
        self._changes[self._linux.thread_pointer] = signed(address)
        return 0

    def _clock_gettime(self, clock: int, address: int, *_: int) -> int:
        self._memory.write(address, struct.pack("<2q", *divmod(self._nanoseconds, 10**9)))
        return 0

    def _gettimeofday(self, address: int, *_: int) -> int:
        if address:
            microseconds = self._nanoseconds // 1000
            self._memory.write(address, struct.pack("<2q", *divmod(microseconds, 10**6)))
        return 0

    def _getrandom(self, address: int, size: int, *_: int) -> int:
        data = self._random.randbytes(min(size, 1 << 16))
        self._memory.write(address, data)
        return len(data)

    # Memory.

    def _brk(self, end: int, *_: int) -> int:
        return self._memory.set_heap_end(end)

    def _mmap(
        self, hint: int, size: int, protection: int, flags: int, descriptor: int, offset: int
    ) -> int:
        """MAP_FIXED can only replace what is mapped already."""
        memory, permissions = self._memory, protection & (READABLE | WRITABLE)
        is_fixed = flags & self._linux.flags["MAP_FIXED"]
        if (
            size == 0
            or offset % memory.page_size
            or (is_fixed and not memory.is_mapping(hint, size))
        ):
            raise failure(errno.EINVAL)
        is_anonymous = flags & self._linux.flags["MAP_ANONYMOUS"]
        file = None if is_anonymous else self._file_to_map(descriptor, size, flags)
        if is_fixed:
            self._shared.hide(hint, size)
            memory.replace(hint, size, permissions)
        if not (address := hint if is_fixed else memory.allocate(size, permissions)):
            raise failure(errno.ENOMEM)
        if file:
            self._shared.show(file, offset, address, size)
        return address

    def _file_to_map(self, descriptor: int, size: int, flags: int) -> MemoryFile:
        if descriptor not in self._shared.files:
            self._ask("size", descriptor, b"")  # which fails if it is not open at all
        if descriptor not in self._shared.files or not flags & MAP_SHARED:
            raise failure(errno.ENODEV)
        if size > MAX_SHARED:
            raise failure(errno.ENOMEM)
        return self._shared.files[descriptor]

    def _memfd_create(self, name: int, *_: int) -> int:
        self._path(name)
        descriptor = int(self._ask("reserve"))
        self._shared.files[descriptor] = MemoryFile()
        return descriptor

    def _munmap(self, address: int, size: int, *_: int) -> int:
        if not self._memory.is_mapping(address, size):
            raise failure(errno.EINVAL)
        self._shared.hide(address, size)
        self._memory.release(address, size)
        return 0

    def _mremap(self, old: int, old_size: int, size: int, flags: int, *_: int) -> int:
        is_mapping = self._memory.is_mapping(old, old_size)
        if size == 0 or not is_mapping or self._memory.is_shared(old, old_size):
            raise failure(errno.EINVAL)
        old_size, size = self._memory.round_up(old_size), self._memory.round_up(size)
        if size <= old_size:
            if size < old_size:
                self._memory.release(old + size, old_size - size)
            return old
        [contents] = self._memory.pieces(old, old_size, READABLE)
        new = flags & MREMAP_MAYMOVE and self._memory.allocate(size, READABLE | WRITABLE)
        if not new:
            raise failure(errno.ENOMEM)
        self._memory.pieces(new, old_size, WRITABLE)[0][:] = contents
        self._memory.release(old, old_size)
        return new

    def _mprotect(self, address: int, size: int, protection: int, *_: int) -> int:
        if address % self._linux.page_size:
            raise failure(errno.EINVAL)
        if size:
            self._memory.protect(address, size, protection & (READABLE | WRITABLE))
        return 0

    # Files.

    def _path(self, address: int, folder: int = AT_FDCWD) -> bytes:
        path = self._memory.string(address, MAX_PATH)
        if len(path) > MAX_PATH:
            raise failure(errno.ENAMETOOLONG)
        if path and signed(folder, 32) != AT_FDCWD and not path.startswith(b"/"):
            raise failure(errno.ENOTDIR)  # no folder is ever open
        return path

    def _open(self, path: int, flags: int, *_: int) -> int:
        return self._openat(AT_FDCWD, path, flags)

    def _openat(self, folder: int, path: int, flags: int, *_: int) -> int:
        names = ("O_CREAT", "O_TRUNC", "O_APPEND", "O_EXCL")
        host_flags = sum(getattr(os, name) for name in names if flags & self._linux.flags[name])
        mode = ("r", "w", "r+", "r+")[flags & 3]
        return int(self._ask("open", self._path(path, folder), mode, host_flags))

    def _close(self, descriptor: int, *_: int) -> int:
        self._shared.close(descriptor)
        return int(self._ask("release", descriptor))

    def _ftruncate(self, descriptor: int, size: int, *_: int) -> int:
        if signed(size) < 0:
            raise failure(errno.EINVAL)
        if descriptor not in self._shared.files:
            return int(self._ask("truncate", descriptor, size))
        self._shared.resize(self._shared.files[descriptor], size)
        return 0

    def _read(self, descriptor: int, address: int, size: int, *_: int) -> int:
        room = self._memory.pieces(address, min(size, MAX_TRANSFER), WRITABLE)
        data = self._ask("read", descriptor, sum(map(len, room)))
        self._memory.write(address, data)
        return len(data)

    def _write(self, descriptor: int, address: int, size: int, *_: int) -> int:
        return self._send(descriptor, self._memory.read(address, min(size, MAX_TRANSFER)))

    def _writev(self, descriptor: int, address: int, count: int, *_: int) -> int:
        if count > 1024:
            raise failure(errno.EINVAL)
        data = bytearray()
        pieces = self._memory.read(address, 16 * count)
        for start, size in struct.iter_unpack("<2Q", pieces):
            data += self._memory.read(start, min(size, MAX_TRANSFER - len(data)))
        return self._send(descriptor, bytes(data))

    def _send(self, descriptor: int, data: bytes) -> int:
        try:
            self._ask("write", descriptor, data)
        except BrokenPipeError:
            raise Killed(SIGPIPE) from None
        return len(data)

    def _lseek(self, descriptor: int, offset: int, whence: int, *_: int) -> int:
        return int(self._ask("seek", descriptor, signed(offset), whence))

    def _fchmod(self, *_: int) -> int:
        """Modes, owners and times are not kept, but programs that copy them must not fail."""
        return 0

    _fchown = _utimensat = _fchmod

    def _ioctl(self, *_: int) -> int:
        raise failure(errno.ENOTTY)

    def _statx(self, folder: int, path: int, flags: int, mask: int, address: int, *_: int) -> int:
        """Only the kind of file, its size and a block size. The standard streams are pipes."""
        size = self._ask("size", folder, self._path(path, folder))
        mode = (stat.S_IFIFO if size < 0 else stat.S_IFREG) | 0o644
        fields = struct.pack("<IIQIIIHxxQQ", 0x7FF, 4096, 0, 1, 0, 0, mode, 0, max(size, 0))
        self._memory.write(address, fields.ljust(256, b"\0"))
        return 0

    def _unlink(self, path: int, *_: int) -> int:
        return self._unlinkat(AT_FDCWD, path)

    def _unlinkat(self, folder: int, path: int, *_: int) -> int:
        return int(self._ask("unlink", self._path(path, folder)))

    def _rename(self, old: int, new: int, *_: int) -> int:
        return self._renameat(AT_FDCWD, old, AT_FDCWD, new)

    def _renameat(self, old_folder: int, old: int, new_folder: int, new: int, *_: int) -> int:
        return int(self._ask("rename", self._path(old, old_folder), self._path(new, new_folder)))
