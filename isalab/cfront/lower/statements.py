"""Lowers statements to blocks and jumps. Loops test at the top; a later pass rotates them."""

from isalab.cfront import tree
from isalab.cfront.check.contents import set_contents
from isalab.cfront.check.context import Context
from isalab.cfront.lower import memory
from isalab.cfront.lower.asm import lower_asm
from isalab.cfront.lower.expressions import ExpressionLowerer
from isalab.cfront.lower.memory import Place
from isalab.cfront.tree import Expr, Piece, Symbol
from isalab.cfront.types import Scalar
from isalab.diagnostics import Origin
from isalab.gimple import ir
from isalab.gimple.build import UNSIGNED
from isalab.gimple.types import STACK_ALIGN, Type

_MOST_STORES = 16  # a longer initialiser of constants is copied from read-only data
_WIDEST_RANGE = 256  # a wider `case a ... b` is tested for, instead of being listed


class Lowerer(ExpressionLowerer):
    def __init__(self, cx: Context, function: ir.Function) -> None:
        super().__init__(function)
        self.cx = cx
        self.marks: dict[Symbol, ir.Var] = {}  # the stack as it was before each array

    def statements(self, stmts: list[tree.Stmt]) -> None:
        for stmt in stmts:
            self.statement(stmt)

    def statement(self, stmt: tree.Stmt) -> None:
        origin = stmt.origin
        match stmt:
            case tree.Evaluate():
                self.effect(stmt.expr)
            case tree.Block():
                self.statements(stmt.body)
                self.release(stmt.fences, origin)
            case tree.Initialise():
                self.initialise(stmt.symbol, stmt.pieces, origin)
            case tree.If():
                self._if(stmt)
            case tree.Loop():
                self._loop(stmt)
            case tree.Return():
                self.end(
                    ir.Return(None, [self.passed(stmt.value)] if stmt.value else [], origin, [])
                )
            case tree.Goto():
                self.release(stmt.fences[len(stmt.label.fences) :], origin)
                self.goto(self.block_at(stmt.label), origin)
            case tree.Mark():
                self.start(self.block_at(stmt.label), origin)
            case tree.Switch():
                self._switch(stmt)
            case tree.Allocate():
                self._allocate(stmt)
            case tree.Asm():
                lower_asm(self, stmt)

    def _if(self, stmt: tree.If) -> None:
        then, join = self.function.new_block(), self.function.new_block()
        otherwise = self.function.new_block() if stmt.otherwise else join
        self.branch(stmt.condition, then, otherwise)
        self.start(then, stmt.origin)
        self.statement(stmt.then)
        if stmt.otherwise:
            self.goto(join, stmt.origin)
            self.start(otherwise, stmt.origin)
            self.statement(stmt.otherwise)
        self.start(join, stmt.origin)

    def _loop(self, loop: tree.Loop) -> None:
        top, end, origin = self.function.new_block(), self.block_at(loop.end), loop.origin
        self.start(top, origin)
        if loop.tests_first and loop.condition:
            body = self.function.new_block()
            self.branch(loop.condition, body, end)
            self.start(body, origin)
        self.statement(loop.body)
        if self.is_target(loop.next):
            self.start(self.block_at(loop.next), origin)
        if loop.step:
            self.effect(loop.step)
        if loop.condition and not loop.tests_first:
            self.branch(loop.condition, top, end)
        self.goto(top, origin)
        self.start(end, origin)

    def _switch(self, switch: tree.Switch) -> None:
        value = self.value(switch.value)
        targets: dict[int, ir.Block] = {}
        for case in switch.cases:
            if case.high - case.low < _WIDEST_RANGE:
                targets |= dict.fromkeys(range(case.low, case.high + 1), self.block_at(case.label))
            else:
                self._test_range(value, case)
        blocks = [*targets.values(), self.block_at(switch.default or switch.end)]
        self.end(ir.Switch(None, [value], switch.origin, blocks, list(targets)))
        self.statement(switch.body)
        self.start(self.block_at(switch.end), switch.origin)

    def _test_range(self, value: ir.Value, case: tree.Case) -> None:
        unsigned = self.convert(value, UNSIGNED[value.type.size], case.origin)
        distance = self.with_constant("sub", unsigned, case.low, case.origin)
        span, rest = ir.Const(case.high - case.low, distance.type), self.function.new_block()
        targets = [self.block_at(case.label), rest]
        self.end(ir.Branch(None, [distance, span], case.origin, targets, "le"))
        self.start(rest, case.origin)

    def _allocate(self, stmt: tree.Allocate) -> None:
        symbol, origin = stmt.symbol, stmt.origin
        align = max(symbol.type.align, symbol.align)
        is_strict = align > STACK_ALIGN
        size = self.with_constant("add", self.value(stmt.size), align * is_strict, origin)
        self.marks[symbol] = self.function.new_var(Type.PTR)
        self.emit(ir.Builtin(self.marks[symbol], [], origin, "stack_save"))
        room = self.function.new_var(Type.PTR, symbol.name)
        self.emit(ir.Builtin(room, [size], origin, "alloca"))
        self.homes[symbol] = Place(self.align_up(room, align, origin) if is_strict else room, align)

    def release(self, fences: tree.Fences, origin: Origin) -> None:
        """Free the arrays among these, by going back to the mark of the first."""
        if marks := [self.marks[symbol] for symbol in fences if symbol in self.marks]:
            self.emit(ir.Builtin(None, [marks[0]], origin, "stack_restore"))

    def initialise(self, symbol: Symbol, pieces: list[Piece], origin: Origin) -> None:
        home, type = self.home(symbol), symbol.type
        whole = pieces[0].value if len(pieces) == 1 and pieces[0].type is type else None
        if isinstance(home, ir.Var):
            assert whole
            self.write(home, whole, origin)
        elif whole and isinstance(type, Scalar):
            memory.store(self, home, self.value(whole), origin)
        elif whole and symbol.name and not symbol.is_address_taken:
            self.compute_into(home, whole)
        elif len(pieces) <= _MOST_STORES or not self._copy_image(home, symbol, pieces):
            self._store_pieces(home, type.size, pieces, origin)

    def _copy_image(self, home: Place, symbol: Symbol, pieces: list[Piece]) -> bool:
        """Initialise from a read-only copy, if all the pieces are constants."""
        image = Symbol("", symbol.type, symbol.origin, "static", traits={"literal"})
        if set_contents(image, pieces):
            return False
        source = self.place(tree.Name(image.type, image.origin, self.cx.add_static(image)))
        memory.blit(self, home, source, image.type.size, symbol.origin)
        return True

    def _store_pieces(self, home: Place, size: int, pieces: list[Piece], origin: Origin) -> None:
        ends = [0, *[piece.offset + piece.type.size for piece in pieces]]
        starts = [*[-1 if piece.bits else piece.offset for piece in pieces], size]
        is_cleared = starts != ends
        if is_cleared:
            memory.blit(self, home, None, size, origin)
        values: dict[Expr, ir.Value] = {}  # a range's value is computed once
        sources: dict[Expr, Place] = {}  # and so is a struct's
        untouched = 0  # the offset from which nothing has been stored yet
        for offset, type, bits, expr in pieces:
            place = home.moved(offset)
            place.bits = bits
            if expr is None:
                memory.blit(self, place, None, type.size, origin)
            elif not isinstance(type, Scalar):
                sources[expr] = sources.get(expr) or self.place(expr)
                memory.blit(self, place, sources[expr], type.size, expr.origin)
            elif not (is_cleared and offset >= untouched and _is_zero(expr)):
                values[expr] = values.get(expr) or self.value(expr)
                memory.store(self, place, values[expr], expr.origin)
            untouched = max(untouched, offset + (sum(bits) // 8 + 1 if bits else type.size))


def _is_zero(expr: Expr) -> bool:
    return isinstance(expr, tree.Constant) and str(expr.value) in ("0", "0.0")  # but not -0.0
