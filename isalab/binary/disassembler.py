"""Machine code as text, in the layout of objdump."""

from collections.abc import Iterator

from isalab.binary.executable import Executable
from isalab.isa.table import InstructionSet
from isalab.listing import Line


def _name_of(address: int, executable: Executable, labels: dict[int, str]) -> str:
    if address in labels:
        return f" <{labels[address]}>"
    function = executable.function_at(address)
    if not function or not any(address in extent for extent in executable.code):
        return ""
    return f" <{function.name}+{address - function.address:#x}>"


def disassemble(executable: Executable, isa: InstructionSet) -> Iterator[Line]:
    """A line for each word of code, and a heading wherever a symbol starts."""
    # Of several names for one address the last wins: a global function with a short name.
    ranked = sorted(executable.symbols, key=lambda s: (s.is_function, s.is_global, -len(s.name)))
    labels = {symbol.address: symbol.name for symbol in ranked}
    for address, word in executable.words():
        if address in labels:
            if address != executable.code[0].start:
                yield Line("")
            yield Line(f"{address:016x} <{labels[address]}>:", executable.origin_at(address))
        text = f".4byte {word:#010x}"
        if decoded := isa.decode(word, address):
            row, operands = decoded
            text = isa.format(row, operands)
            for name, value in operands.items():
                if row.operands[name].is_target and isinstance(value, int):
                    text += _name_of(value, executable, labels)
        yield Line(f"{address:12x}:  {word:08x}  {text}", executable.origin_at(address))
