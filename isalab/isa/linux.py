"""What differs from one Linux port to the next, as far as a simulated program can tell."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class LinuxAbi:
    """Registers are given by their numbers in the instruction set."""

    calls: Mapping[int, str]  # the name of each system call that is served, by number
    number_register: int
    argument_registers: tuple[int, ...]
    result_register: int
    error_register: int  # 1 if the call failed, and then the result is a positive errno
    stack_pointer: int
    return_registers: tuple[int, ...]  # a jump through one of these is predicted as a return
    page_size: int
    flags: Mapping[str, int]  # O_APPEND, O_CREAT, O_TRUNC, O_EXCL, MAP_ANONYMOUS, MAP_FIXED
    errors: Mapping[str, int]  # those past ERANGE (34); up to there every port agrees
    thread_pointer: int | None = None  # the register that set_thread_area sets
