"""The assembler: GNU syntax in, an object file out.

One pass lays the bytes down; those that depend on a label are filled in at the end. The length of
a macro can depend on a constant that is defined further down, as in `li $6,length`. Such an operand
is first taken for an address, and if that turns out wrong the file is assembled again.
"""

import re

from isalab.binary.builder import Builder, Fixup, Position
from isalab.binary.dialect import Dialect
from isalab.binary.directives import Directives
from isalab.binary.instructions import Symbolic, Word, encoder_for
from isalab.binary.objects import ObjectFile
from isalab.binary.symbols import Place
from isalab.binary.syntax import NAME, AssemblyError, Expression, blank_block_comments, statements
from isalab.diagnostics import CompileError, Diagnostic, Origin

MAX_PASSES = 8
MAX_KNOWN_LINES = 100_000

# A statement starts with `name:`, `name =`, or the word that is its mnemonic or directive.
_STATEMENT = re.compile(
    rf"\s*(?:(?P<name>{NAME}|[0-9]+)\s*(?:(?P<colon>:)|=)|(?P<word>[^\s$\"(]+|\S+))\s*"
)

Guesses = dict[tuple[Position, str], int | None]  # by statement and operand; None for an address


class _Pass:
    def __init__(self, text: str, name: str, dialect: Dialect, guesses: Guesses) -> None:
        self.text, self.guesses = text, guesses
        self.encoder = encoder_for(dialect)
        self.out = Builder(name, dialect, self.encoder.nop)
        self.directives = Directives(self.out)
        self.delay_slot: Place | None = None  # the one that the user fills next
        self.symbolic_operands = 0
        self.guessed: dict[tuple[Position, str], Expression] = {}
        self.doubt: CompileError | None = None  # an error, unless a guess was wrong

    def error(self, fault: Exception, where: Position, operand: str = "") -> CompileError:
        """The caret goes under the fault's fragment, or else the operand, or else the statement."""
        line, start = where
        source = self.text.split("\n", line)[line - 1].rstrip()
        if not isinstance(fault, AssemblyError):
            fault = AssemblyError("this is nested too deeply")
        for text in filter(None, (fault.fragment, operand)):
            not_in_a_word = r"(?<![\w.$])" if text[0].isalnum() else ""
            if found := re.compile(not_in_a_word + re.escape(text)).search(source, start):
                start = found.start()
                break
        origin = Origin(self.out.name, line, start + 1)
        return CompileError(Diagnostic(origin, "error", str(fault), source))

    def run(self) -> None:
        out, known_lines = self.out, self.encoder.known_lines
        for out.line, line in enumerate(blank_block_comments(self.text).split("\n"), 1):
            try:
                if known := known_lines.get(line):
                    self.emit(*known)
                elif line:
                    self.out.column = 0
                    self.read_line(line)
            except (AssemblyError, RecursionError) as fault:
                raise self.error(fault, out.position) from None

    def read_line(self, line: str) -> None:
        for start, text in statements(line):
            position = 0
            while head := _STATEMENT.match(text, position):
                name, is_label, word = head.group("name", "colon", "word")
                self.out.column = start + head.start("word" if word else "name")
                if is_label:
                    self.out.label(name)
                    position = head.end()
                    continue
                rest = text[head.end() :].rstrip()
                if name:
                    self.directives.equate(f"{name},{rest}")
                elif word[0] != ".":
                    self.instruction(word, rest, "" if position or ";" in line else line)
                else:
                    if not self.out.has_locs and word in self.directives.emitters:
                        self.out.set_origin(0, self.out.line, self.out.column + 1)
                    self.directives.run(word, rest)
                break

    def constant(self, operand: Symbolic) -> int | None:
        self.symbolic_operands += 1
        bound = self.out.symbols.bind(operand.expression, self.out.here)
        if (value := self.out.symbols.constant(bound)) is not None:
            return value
        key = self.out.position, operand.text
        self.guessed[key] = bound
        return self.guesses.get(key)

    def instruction(self, mnemonic: str, operands: str, whole_line: str) -> None:
        """`whole_line` is empty if the line holds anything else, and so cannot be remembered."""
        out = self.out
        if out.section.size & 3:
            out.align(4, moves_labels=True)
        self.symbolic_operands = 0
        try:
            words = self.encoder.encode(mnemonic, operands, self.constant)
        except AssemblyError as fault:
            if not self.symbolic_operands:
                raise
            self.doubt = self.doubt or self.error(fault, out.position)
            words = [Word(0, 0, None)]
        if len(words) > 1:
            self.check_macro(words, operands)
        start = section, offset = out.here
        for index, word in enumerate(words):
            if word.fixup:
                how, operand = word.fixup
                bound = out.symbols.bind(operand.expression, start)
                place = section, offset + 4 * index
                out.fixups.append(Fixup(place, bound, how, out.position, operand.text))
        code = b"".join([word.bits.to_bytes(4, "little") for word in words])
        plain = code, words[-1].delay_slots, self.out.column + 1
        self.emit(*plain)
        if whole_line and len(words) == 1 and not (self.symbolic_operands or words[0].fixup):
            if len(self.encoder.known_lines) > MAX_KNOWN_LINES:
                self.encoder.known_lines.clear()
            self.encoder.known_lines[whole_line] = plain

    def check_macro(self, words: list[Word], operands: str) -> None:
        """Refuse an expansion that would silently do the wrong thing."""
        needs_temporary = any(word.uses_temporary for word in words)
        if self.delay_slot == self.out.here:
            message = f"this macro is {len(words)} instructions long, and a delay slot holds one"
        elif needs_temporary and not self.out.may_use_temporary:
            message = "this macro needs $at, which '.set noat' keeps from it"
        elif needs_temporary and self.encoder.names_temporary(operands):
            message = "this macro overwrites $at, so that register cannot be an operand"
        else:
            return
        self.doubt = self.doubt or self.error(AssemblyError(message), self.out.position)

    def emit(self, code: bytes, delay_slots: int, column: int) -> None:
        out = self.out
        section = out.section
        data = section.data
        if section.kind != "text":
            self.out.column = column - 1
            raise AssemblyError(f"'{section.name}' is not for instructions; is a .text missing?")
        if len(data) & 3:
            out.align(4, moves_labels=True)
        if not out.has_locs:
            section.lines += len(data), 0, out.line, column
        data += code
        if delay_slots and out.reorder:
            data += out.nop * delay_slots
        elif delay_slots:
            self.delay_slot = section.index, len(data)

    def wrong_guesses(self) -> Guesses:
        values = {key: self.out.symbols.constant(bound) for key, bound in self.guessed.items()}
        return {key: value for key, value in values.items() if value != self.guesses.get(key)}

    def check_equates(self) -> None:
        for name, position in self.out.equated:
            try:
                self.out.symbols.resolve(name)
            except (AssemblyError, RecursionError) as fault:
                raise self.error(fault, position) from None

    def finish(self) -> ObjectFile:
        if self.doubt:
            raise self.doubt
        for fixup in self.out.fixups:
            try:
                self.out.apply(fixup)
            except AssemblyError as fault:
                raise self.error(fault, fixup.position, fixup.text) from None
        return self.out.close()


def assemble(text: str, name: str, dialect: Dialect) -> ObjectFile:
    """Assemble one file. `name` is what messages and origins call it."""
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    guesses: Guesses = {}
    for _ in range(MAX_PASSES):
        attempt = _Pass(text, name, dialect, guesses)
        attempt.run()
        attempt.check_equates()
        if not (corrections := attempt.wrong_guesses()):
            return attempt.finish()
        guesses |= corrections
    position, operand = min(corrections)
    fault = AssemblyError("this value depends on the length of the code that uses it", operand)
    raise attempt.error(fault, position)
