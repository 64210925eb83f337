"""Single host instructions that Python has no way to spell, for use inside compiled code."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic as numba_intrinsic

Record = Any  # one row of a structured array, whose fields Numba reads as attributes

intrinsic: Callable[..., Callable[..., Any]] = numba_intrinsic
I1, I64, I128 = ir.IntType(1), ir.IntType(64), ir.IntType(128)


def _unary(result: Any, argument: Any, build: Callable[..., Any]) -> Any:
    def define(_: Any, x: Any) -> Any:
        return result(argument), lambda _, builder, __, args: build(builder, *args)

    return intrinsic(define)


clz = _unary(types.int64, types.int64, lambda builder, x: builder.ctlz(x, I1(0)))
ctz = _unary(types.int64, types.int64, lambda builder, x: builder.cttz(x, I1(0)))
popcount = _unary(types.int64, types.int64, lambda builder, x: builder.ctpop(x))


def _hint(outcome: int) -> Any:
    def build(builder: Any, test: Any) -> Any:
        signature = ir.FunctionType(I1, [I1, I1])
        expect = builder.module.declare_intrinsic("llvm.expect", [I1], signature)
        return builder.call(expect, [test, I1(outcome)])

    return _unary(types.boolean, types.boolean, build)


# The test itself, and a hint to keep it a branch, with the unlikely side out of the way.
rarely, usually = _hint(0), _hint(1)


@intrinsic
def choose(_: Any, test: Any, a: Any, b: Any) -> Any:
    """`a if test else b` without a branch, for a test that the host could not predict."""

    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        choice = builder.select(*args)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), build


@intrinsic
def umulh(_: Any, a: Any, b: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        product = builder.mul(*(builder.zext(arg, I128) for arg in args))
        return builder.trunc(builder.lshr(product, I128(64)), I64)

    return types.int64(types.int64, types.int64), build


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once, in the precision of its arguments."""
    return a(a, a, a), lambda _, builder, __, args: builder.fma(*args)


@intrinsic
def peek(_: Any, address: Any, kind: Any) -> Any:
    """The integer of a NumPy type at a host address, widened to int64. Nothing is checked."""
    stored = kind.instance_type

    def build(context: Any, builder: Any, __: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[0], context.get_value_type(stored).as_pointer())
        return context.cast(builder, builder.load(pointer), stored, types.int64)

    return types.int64(types.int64, kind), build


@intrinsic
def poke(_: Any, address: Any, kind: Any, value: Any) -> Any:
    """Store the low bytes of a value at a host address. Nothing is checked."""
    stored = kind.instance_type

    def build(context: Any, builder: Any, __: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[0], context.get_value_type(stored).as_pointer())
        builder.store(context.cast(builder, args[2], types.int64, stored), pointer)
        return context.get_dummy_value()

    return types.none(types.int64, kind, types.int64), build


@intrinsic
def out_of_line(_: Any) -> Any:
    """Keep the function that calls this out of its callers, whose loops then stay small."""

    def build(context: Any, builder: Any, *_: Any) -> Any:
        builder.function.attributes.discard("alwaysinline")  # which it inherits from a caller
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return types.none(), build


@intrinsic
def following(_: Any, record: Any) -> Any:
    """The next row of the structured array that a record is in. Nothing is checked."""
    return record(record), lambda _, builder, __, args: builder.gep(args[0], [I64(1)])
