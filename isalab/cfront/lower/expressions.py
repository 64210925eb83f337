"""Lowers expressions. What is wanted of one decides the method: its `value`, its `place` in
memory, only its `effect`, or a `branch` on it.

A scalar whose address is never taken lives in a GIMPLE variable; everything else is in memory. A
struct's value is simply the place where it is.
"""

from abc import ABC, abstractmethod

from isalab.cfront import tree
from isalab.cfront.check.conversions import is_truth_value
from isalab.cfront.lower import memory
from isalab.cfront.lower.builder import Builder, passed_as, returned_as, storage_align
from isalab.cfront.lower.memory import Place
from isalab.cfront.tree import Expr, Symbol
from isalab.cfront.types import CType, Function, Pointer, Record, Scalar, Void, scalar_of, similar
from isalab.diagnostics import Origin
from isalab.gimple import ir
from isalab.gimple.types import STACK_ALIGN, Signature, Type


class ExpressionLowerer(Builder, ABC):
    def __init__(self, function: ir.Function) -> None:
        super().__init__(function)
        self.homes: dict[Symbol, ir.Var | Place] = {}
        self.held: dict[tree.Held, ir.Value] = {}

    @abstractmethod
    def statements(self, stmts: list[tree.Stmt]) -> None: ...

    @abstractmethod
    def initialise(self, symbol: Symbol, pieces: list[tree.Piece], origin: Origin) -> None: ...

    @abstractmethod
    def release(self, fences: tree.Fences, origin: Origin) -> None: ...

    # Where things are

    def home(self, symbol: Symbol) -> ir.Var | Place:
        if symbol not in self.homes:
            self.homes[symbol] = self._new_home(symbol)
        return self.homes[symbol]

    def _new_home(self, symbol: Symbol) -> ir.Var | Place:
        type = symbol.type
        if symbol.kind != "local":
            is_ours = symbol.is_owned and "weak" not in symbol.traits
            align = storage_align(type, symbol.align) if is_ours else type.align
            return Place(ir.Address(symbol.link_name), align)
        # After a longjmp, only memory still has what a variable was last given.
        is_volatile = self.function.calls_setjmp or "volatile" in type.qualifiers
        if isinstance(type, Scalar) and not (symbol.is_address_taken or is_volatile):
            variable = self.function.new_var(type.scalar, symbol.name)
            variable.is_restrict = "restrict" in type.qualifiers
            return variable
        place = self.new_place(type, symbol.origin, symbol.name, symbol.align)
        place.is_volatile = is_volatile
        return place

    def new_place(self, type: CType, origin: Origin, name: str = "", align: int = 0) -> Place:
        align = storage_align(type, align)
        if align <= STACK_ALIGN:
            return Place(ir.Address(self.function.new_slot(type.size, align, name)), align)
        # The frame is not aligned so strictly: take more room, and round up on entry.
        slot = self.function.new_slot(type.size + align, STACK_ALIGN, name)
        current, self.block = self.block, ir.Block(0)
        base = self.align_up(ir.Address(slot), align, origin)
        self.entry.stmts[:0] = self.block.stmts
        self.block = current
        return Place(base, align)

    def target(self, expr: Expr) -> ir.Var | Place:
        if isinstance(expr, tree.CompoundLiteral):
            self.initialise(expr.symbol, expr.pieces, expr.origin)
        if not isinstance(expr, tree.Name | tree.CompoundLiteral):
            return self.place(expr)
        home = self.home(expr.symbol)
        return home if isinstance(home, ir.Var) else _as_type(home.moved(0), expr.type)

    def place(self, expr: Expr) -> Place:
        """Where an lvalue is, or where a struct's value is."""
        match expr:
            case tree.Deref():
                return _as_type(self._pointee(expr.pointer), expr.type)
            case tree.Member(record=record, field=field):
                place = self.place(record).moved(field.offset)
                place.may_alias |= isinstance(record.type, Record) and record.type.is_union
                place.member, place.bits = field.name, field.bits
                return _as_type(place, expr.type)
            case tree.Name() | tree.CompoundLiteral():
                home = self.target(expr)
                assert isinstance(home, Place)
                return home
            case tree.Assignment():
                source, place = self.place(expr.value), self.place(expr.target)
                memory.blit(self, place, source, expr.type.size, expr.origin)
                return place
            case tree.Convert():
                return self.place(expr.operand)
        place = self.new_place(expr.type, expr.origin)
        self.compute_into(place, expr)
        return place

    def compute_into(self, place: Place, expr: Expr) -> None:
        """Put a struct's value in a place that the expression has no way to reach."""
        match expr:
            case tree.Call():
                self._call(expr, memory.address(self, place, expr.origin))
            case tree.Conditional():
                self._choose(expr, place)
            case tree.Sequence():
                self.statements(expr.before)
                self.compute_into(place, expr.value)
                self.release(expr.fences, expr.origin)
            case _:
                memory.blit(self, place, self.place(expr), expr.type.size, expr.origin)

    def _pointee(self, pointer: Expr) -> Place:
        """What a pointer points at, keeping as much as can be of the form base[index].member."""
        if isinstance(pointer, tree.AddressOf):
            return self.place(pointer.operand)
        assert isinstance(pointer.type, Pointer)
        if not isinstance(pointer, tree.Step):
            return Place(self.value(pointer), pointer.type.to.align, may_alias=_is_pun(pointer))
        inner, stride, origin = self._pointee(pointer.pointer), pointer.stride, pointer.origin
        index = self.value(pointer.index)
        if isinstance(index, ir.Const) or stride == 0:
            count = int(index.value) if isinstance(index, ir.Const) else 0
            place = inner.moved(count * stride * (1 if pointer.op == "add" else -1))
        else:
            place = inner.moved(0)
            if place.index is not None:
                so_far = Place(place.base, 1, 0, place.index, place.scale)
                place.base = memory.address(self, so_far, origin)
            place.index, place.scale = index, stride
            place.align = min(place.align, stride & -stride)
            if pointer.op == "sub":
                distance = self.with_constant("mul", index, stride, origin)
                place.base = self.assign("sub", Type.PTR, [place.base, distance], origin)
                place.index, place.scale = None, 0
        # Whole elements keep their alignment, even if the stride is only known at run time.
        place.align = max(place.align, min(inner.align, pointer.type.to.align))
        place.member = inner.member
        return place

    # Values

    def value(self, expr: Expr, into: ir.Var | None = None) -> ir.Value:
        """A scalar's value. It is put `into` a variable, if one is given, as the very last step."""
        type, origin = scalar_of(expr.type), expr.origin
        match expr:
            case tree.Constant():
                return self.copy(ir.Const(expr.value, type), origin, into)
            case tree.Name() | tree.Deref() | tree.Member() | tree.CompoundLiteral():
                return self.read(self.target(expr), type, origin, into)
            case tree.Operation():
                operands = [self.value(operand) for operand in expr.operands]
                return self.assign(expr.op, type, operands, origin, into)
            case tree.Convert() if scalar_of(expr.operand.type) is type:
                return self.value(expr.operand, into)
            case tree.Convert():
                return self.convert(self.value(expr.operand), type, origin, into)
            case tree.Held():
                return self.copy(self.held[expr], origin, into)
            case tree.AddressOf() | tree.Step():
                return memory.address(self, self._pointee(expr), origin, into)
            case tree.Assignment() | tree.Update():
                return self.copy(self._modify(expr, is_used=True), origin, into)
            case tree.Let():
                self.held[expr.held] = self.value(expr.value)
                return self.value(expr.body, into)
        return self._value_in(into or self.function.new_var(type), expr)

    def _value_in(self, result: ir.Var, expr: Expr) -> ir.Var:
        match expr:
            case tree.Call():
                self._call(expr, result)
            case tree.Intrinsic():
                self._intrinsic(expr, result)
            case tree.Sequence():
                self.statements(expr.before)
                self.value(expr.value, result)
                self.release(expr.fences, expr.origin)
            case tree.Conditional():
                self._choose(expr, result)
            case _:
                one, zero = (tree.Constant(expr.type, expr.origin, bit) for bit in (1, 0))
                self._choose(tree.Conditional(expr.type, expr.origin, expr, one, zero), result)
        return result

    def effect(self, expr: Expr) -> None:
        match expr:
            case tree.Assignment() | tree.Update() if isinstance(expr.type, Scalar):
                self._modify(expr, is_used=False)
            case tree.Call() if not isinstance(expr.type, Record):
                self._call(expr, None)
            case tree.Let():
                self.held[expr.held] = self.value(expr.value)
                self.effect(expr.body)
            case tree.Convert():
                self.effect(expr.operand)
            case tree.Sequence():
                self.statements(expr.before)
                self.effect(expr.value)
                self.release(expr.fences, expr.origin)
            case tree.Conditional():
                self._choose(expr, None)
            case tree.Intrinsic() if isinstance(expr.type, Void):
                self._intrinsic(expr, None)
            case tree.Name() | tree.Deref() | tree.Member() if (
                "volatile" not in expr.type.qualifiers
            ):
                self.target(expr)
            case _ if isinstance(expr.type, Scalar):
                self.value(expr)
            case _:
                self.place(expr)

    def branch(self, condition: Expr, if_true: ir.Block, if_false: ir.Block) -> None:
        origin = condition.origin
        match condition:
            case tree.Constant():
                self.goto(if_true if condition.value else if_false, origin)
            case tree.Logical():
                second = self.function.new_block()
                if condition.op == "&&":
                    self.branch(condition.left, second, if_false)
                else:
                    self.branch(condition.left, if_true, second)
                self.start(second, origin)
                self.branch(condition.right, if_true, if_false)
            case tree.Operation(op="eq", operands=[inner, tree.Constant(value=0)]) if (
                is_truth_value(inner)
            ):
                self.branch(inner, if_false, if_true)
            case _:
                assert isinstance(condition, tree.Operation)
                operands = [self.value(operand) for operand in condition.operands]
                self.end(ir.Branch(None, operands, origin, [if_true, if_false], condition.op))

    def _choose(self, expr: tree.Conditional, result: ir.Var | Place | None) -> None:
        first, second, join = (self.function.new_block() for _ in range(3))
        self.branch(expr.condition, first, second)
        for block, arm in (first, expr.if_true), (second, expr.if_false):
            self.start(block, expr.origin)
            if isinstance(result, Place):
                self.compute_into(result, arm)
            elif result:
                self.value(arm, result)
            else:
                self.effect(arm)
            self.goto(join, expr.origin)
        self.start(join, expr.origin)

    def read(
        self, source: ir.Var | Place, type: Type, origin: Origin, into: ir.Var | None = None
    ) -> ir.Value:
        if isinstance(source, Place):
            return memory.load(self, source, type, origin, into)
        return self.copy(source, origin, into)

    def _modify(self, expr: tree.Assignment | tree.Update, is_used: bool) -> ir.Value:
        origin = expr.origin
        if isinstance(expr, tree.Assignment):
            variable = isinstance(expr.target, tree.Name) and self.home(expr.target.symbol)
            if isinstance(variable, ir.Var):
                return self.write(variable, expr.value, origin)
            new, target = self.value(expr.value), self.target(expr.target)
        else:
            target = self.target(expr.target)
            old = self.read(target, scalar_of(expr.type), expr.target.origin)
            if old is target and expr.is_postfix and is_used:
                old = self.assign("copy", old.type, [old], origin)
            self.held[expr.old] = old
            new = self.value(expr.new, target if isinstance(target, ir.Var) else None)
        if isinstance(target, Place):
            memory.store(self, target, new, origin)
        else:
            self.copy(new, origin, target)
        if isinstance(expr, tree.Update) and expr.is_postfix:
            return self.held[expr.old]
        if is_used and isinstance(target, Place):
            return memory.as_stored(self, target, new, origin)
        return new

    def write(self, variable: ir.Var, expr: Expr, origin: Origin) -> ir.Value:
        """`variable = expr`. A plain copy belongs to the assignment, not to what is copied."""
        if isinstance(expr, tree.Constant):
            return self.copy(self.value(expr), origin, variable)
        return self.value(expr, variable)

    # Calls

    def _call(self, call: tree.Call, result: ir.Value | None) -> None:
        """The result is a variable for a scalar, or the address of room for a struct."""
        args = [self.value(call.callee), *[self.passed(argument) for argument in call.arguments]]
        assert isinstance(call.callee.type, Pointer)
        callee = call.callee.type.to
        assert isinstance(callee, Function)
        params = tuple([passed_as(argument.type) for argument in call.arguments])
        named = len(callee.params or ()) if callee.is_variadic else None
        if result and isinstance(call.type, Record):
            args, result = [*args, result], None
        assert result is None or isinstance(result, ir.Var)
        self.emit(
            ir.Call(result, args, call.origin, Signature(returned_as(call.type), params, named))
        )
        if not call.returns:
            self.end(ir.Unreachable(None, [], call.origin, []))

    def passed(self, expr: Expr) -> ir.Value:
        """A value as it goes to or from a function: a struct goes as a well-aligned address."""
        if not isinstance(expr.type, Record):
            return self.value(expr)
        place = self.place(expr)
        if place.align < expr.type.natural_align:
            source, place = place, self.new_place(expr.type, expr.origin)
            memory.blit(self, place, source, expr.type.size, expr.origin)
        return memory.address(self, place, expr.origin)

    def _intrinsic(self, expr: tree.Intrinsic, result: ir.Var | None) -> None:
        if expr.name != "unreachable":
            args = [self.value(argument) for argument in expr.arguments]
            self.emit(ir.Builtin(result, args, expr.origin, expr.name))
        if expr.name in ("trap", "unreachable"):
            self.end(ir.Unreachable(None, [], expr.origin, []))


def _as_type(place: Place, type: CType) -> Place:
    place.is_volatile |= "volatile" in type.qualifiers
    place.may_alias |= type.may_alias
    return place


def _is_pun(pointer: Expr) -> bool:
    """As in `*(int *)&x` for a float x. C forbids that, but it is plain what is meant."""
    assert isinstance(pointer.type, Pointer)
    wanted = pointer.type.to
    while isinstance(pointer, tree.Convert) and isinstance(pointer.operand.type, Pointer):
        source = pointer.operand.type.to
        if isinstance(source, Scalar) and source.size > 1 and not similar(source, wanted):
            return True
        pointer = pointer.operand
    return False
