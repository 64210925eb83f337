"""Machine code as text, in the layout of objdump."""

from collections.abc import Iterator

from isalab.binary.executable import Executable
from isalab.isa.table import InstructionSet
from isalab.listing import Line


def _name_of(address: int, executable: Executable) -> str:
    if label := executable.labels.get(address):
        return f" <{label.name}>"
    function = executable.function_at(address)
    if not function or not executable.is_code(address):
        return ""
    return f" <{function.name}+{address - function.address:#x}>"


def disassemble(executable: Executable, isa: InstructionSet) -> Iterator[Line]:
    """A line for each word of code, and a heading wherever a symbol starts."""
    for address, word in executable.words():
        if label := executable.labels.get(address):
            if address != executable.code[0].start:
                yield Line("")
            yield Line(f"{address:016x} <{label.name}>:", executable.origin_at(address))
        text = f".4byte {word:#010x}"
        if decoded := isa.decode(word, address):
            row, operands = decoded
            text = isa.format(row, operands)
            for name, value in operands.items():
                if row.operands[name].is_target and isinstance(value, int):
                    text += _name_of(value, executable)
        yield Line(f"{address:12x}:  {word:08x}  {text}", executable.origin_at(address))
