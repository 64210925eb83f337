"""Expansion: from a function in SSA form to RTL.

Each variable becomes a pseudo register, each statement a step (see `steps`), and each phi a copy
on the edges that lead to it. The GIMPLE is only read, so it can be expanded again with other
options.
"""

from functools import partial

from isalab.flow import Dominators
from isalab.gimple import ir as gimple
from isalab.gimple.alias import STRICT_ALIASING
from isalab.gimple.cfg import returned_after
from isalab.gimple.types import STACK_ALIGN, Aggregate, Type, round_up
from isalab.isa.evaluate import simplify
from isalab.isa.expr import Bank, Expr, Op, Reg, Sym, op
from isalab.options import Option, declare, from_level
from isalab.passes import Context
from isalab.rtl import calls, conditions, indexing, prefetch
from isalab.rtl.arithmetic import (
    MODES,
    Arithmetic,
    comparison,
    extension,
    float_constant,
    integer_constant,
    memory_code,
)
from isalab.rtl.asm import AsmExpansion
from isalab.rtl.backend import Backend
from isalab.rtl.combine import combine
from isalab.rtl.ir import ABOVE_OUTGOING, TEMPORARY, Block, Function, Memory
from isalab.rtl.own import REMARKS
from isalab.rtl.select import Selector
from isalab.rtl.spans import hull, span_of
from isalab.rtl.steps import Steps
from isalab.rtl.structs import Arrivals
from isalab.rtl.switches import JUMP_TABLES, SwitchLowering, runs_of

HELP = "Choose the target's instructions, over as many pseudo registers as that takes."
TAIL_CALLS = declare(
    Option("tail-calls", "Jump to a function whose result is returned at once.", from_level(2))
)

WIDE = Type.I64, Type.U64, Type.PTR

Edge = tuple[gimple.Block, gimple.Block]
Copies = list[tuple[Reg, Expr]]


def expand(source: gimple.Function, backend: Backend, context: Context) -> Function:
    return _Expansion(source, backend, context).run()


class _Expansion:
    def __init__(self, source: gimple.Function, backend: Backend, context: Context) -> None:
        self.source, self.options, self.remarks = source, context.options, context.remarks
        self.fn = Function(source.name, backend, source.origin, count=source.count)
        self.fn.last_block_number = max(block.number for block in source.blocks)
        self.fn.has_alloca = any(
            isinstance(stmt, gimple.Builtin) and stmt.name in ("alloca", "stack_restore")
            for stmt in source.statements()
        )
        self.select = Selector(self.fn, source.origin, context.remarks)
        self.steps = Steps(self.select)
        self.arithmetic = Arithmetic(self.select, self.steps.define)
        self.dominators = Dominators(source.blocks[0])
        self.blocks = {block: self.fn.new_block(block.number) for block in source.blocks}
        self.added: dict[gimple.Block, list[Block]] = {block: [] for block in source.blocks}
        self.values: dict[gimple.Var | gimple.Slot, Expr] = {}
        self.phi_inputs: dict[Edge, list[tuple[Reg, gimple.Value]]] = {}
        self.arrivals = Arrivals()
        self.asm_outputs: list[Reg] = []  # of the latest asm
        self.result_address = self.fn.new_pseudo()
        self.followers: dict[gimple.Value, indexing.Follower] = {}
        if backend.own and self.options.get("induction-variables"):
            self.followers = indexing.plan(source, self.dominators, self.select)
        self.invariants: dict[tuple[gimple.Value, int], Expr] = {}  # by follower and offset

    def run(self) -> Function:
        for block in self.source.blocks:
            for phi in block.phis:
                dest = self.new_register(phi.result)
                if phi.result in self.followers:
                    continue
                for before, value in zip(phi.sources, phi.args, strict=True):
                    self.phi_inputs.setdefault((before, block), []).append((dest, value))
        for block in self.dominators.order:
            self.steps.start(self.blocks[block])
            if block is self.source.blocks[0]:
                self.enter()
            self.describe(block)
            self.arrivals.forget()
        self.steps.select_all()
        for block in self.source.blocks:
            self.blocks[block].lineage = block.lineage
            self.fn.blocks += [self.blocks[block], *self.added[block]]
        self.fn.remove_unreachable_blocks()
        if self.fn.backend.own:
            self.finish_own_rows()
        return self.fn

    def finish_own_rows(self) -> None:
        if self.options.level:
            combine(self.select)
        for insn in self.fn.insns():
            if insn.row.is_own:
                self.select.origin = insn.origin
                self.select.remark(REMARKS, "applied", f"your '{insn.row.syntax}' does this")

    def new_register(self, var: gimple.Var) -> Reg:
        reg = self.values[var] = self.fn.new_pseudo(MODES[var.type], var.name)
        return reg

    def enter(self) -> None:
        """Give each slot its place in the frame, and receive the arguments."""
        for slot in self.source.slots:
            size, align, name = slot.size, slot.align, f"@{slot.name}" if slot.name else TEMPORARY
            if slot in self.source.params:  # it is filled from whole registers
                size, align = round_up(size, 8), max(align, 8)
            spare = align if align > STACK_ALIGN else 0
            place: Expr = self.fn.new_frame_object(name, size + spare, min(align, STACK_ALIGN))
            if spare:
                place = self.steps.define(op("and", op("plus", place, spare - 1), -align), "DI")
            self.values[slot] = place
        params = [
            self.new_register(param) if isinstance(param, gimple.Var) else self.values[param]
            for param in self.source.params
        ]
        signature, address = self.source.signature, self.result_address
        self.steps.keep(*params)
        parts = {}
        for index, passed in enumerate(calls.place_arguments(self.fn.backend, signature)[0]):
            if isinstance(type := signature.params[index], Aggregate):
                parts[index] = calls.in_pseudos(self.select, calls.argument_parts(passed))
                self.arrivals.note(params[index], type, parts[index])
        self.steps.do(
            partial(calls.receive_arguments, self.select, params, parts, signature, address)
        )

    def value(self, value: gimple.Value) -> Expr:
        """An operand, as a register, a number or a symbol."""
        if isinstance(value, gimple.Var):
            return self.values[value]
        if isinstance(value, gimple.Address):
            base = Sym(value.of) if isinstance(value.of, str) else self.values[value.of]
            if isinstance(base, Sym):
                return Sym(base.name, value.offset)
            return self.steps.define(op("plus", base, value.offset), "DI")
        if isinstance(value.value, float):
            return self.steps.define(float_constant(value.value, value.type), MODES[value.type])
        return integer_constant(value.value, value.type)

    def describe(self, block: gimple.Block) -> None:
        self.bound_phis(block)
        for stmt in block.stmts:
            self.select.origin = stmt.origin if stmt.origin.line else self.select.origin
            if not isinstance(stmt, gimple.Assign | gimple.Load):
                self.arrivals.forget()
            match stmt:
                case gimple.Assign():
                    self.assign(stmt)
                case gimple.Load():
                    self.load(stmt)
                case gimple.Store():
                    self.store(stmt)
                case gimple.Blit():
                    self.blit(stmt)
                case gimple.Call():
                    is_tail = self.is_tail_call(stmt, block)
                    self.call(stmt, is_tail)
                    if is_tail:
                        return
                case gimple.Asm():
                    self.asm(stmt)
                case gimple.Builtin(name="asm_output", args=[_, gimple.Const(value=int(index))]):
                    assert stmt.result
                    self.values[stmt.result] = self.asm_outputs[index]
                case gimple.Builtin():
                    self.builtin(stmt)
                case gimple.Terminator():
                    self.start_followers(block)
                    self.leave(stmt, block)

    def start_followers(self, block: gimple.Block) -> None:
        """Ahead of a loop, work out how each pointer that is not stepped is to be reached."""
        for var, follower in self.followers.items():
            pointer, leader, _ = follower
            if pointer.entry is not block:
                continue
            for offset in dict.fromkeys(stmt.access.offset for stmt in pointer.accesses):
                first = op("plus", self.value(pointer.start), offset)
                value = follower.invariant(first, self.value(leader.start))
                value = simplify(value, self.fn.backend.isa)
                self.invariants[var, offset] = self.steps.define(value, "DI")
            message = "an indexed access spares the loop a pointer, and the add that steps it"
            self.remarks.under(REMARKS).applied(next(iter(pointer.accesses)).origin, message)

    def bound_phis(self, block: gimple.Block) -> None:
        """Outside a loop's header, a phi's value lies within those of its inputs."""
        for phi in block.phis:
            if phi.result.type.is_float or any(
                self.dominators.dominates(block, before) for before in phi.sources
            ):
                continue
            if all(not isinstance(arg, gimple.Var) or arg in self.values for arg in phi.args):
                spans = (span_of(self.value(arg), self.select.spans) for arg in phi.args)
                dest = self.values[phi.result]
                assert isinstance(dest, Reg)
                self.select.spans[dest] = hull(*spans)

    def assign(self, stmt: gimple.Assign) -> None:
        var, select = stmt.result, self.select
        args = [self.value(arg) for arg in stmt.args]
        if stmt.op in ("eq", "ne"):
            args = list(self.steps.equality(*args))
        elif stmt.op == "convert" and var.type in (Type.U8, Type.U16):
            args = [self.steps.as_loaded(args[0], var.type.bits)]
        expr = self.arithmetic.meaning(stmt.op, var.type, stmt.args[0].type, args)
        is_division = stmt.op in ("div", "rem") and not var.type.is_float
        if is_division and not (isinstance(args[1], int) and args[1]):
            self.steps.do(lambda: select.backend.check_divisor(select, args[1]), args[1])
        elif not var.type.is_float:
            expr = simplify(expr, select.backend.isa)
        is_cut = stmt.op == "convert" and stmt.args[0].type in WIDE and var.type not in WIDE
        if is_cut and select.backend.needs_words:
            self.steps.keep_unless_of_words(args[0])
        # At -O0 every C variable keeps an insn of its own, so that each line has code to point to.
        is_kept = bool(var.name) and self.options.level == 0
        if isinstance(expr, Op) or is_kept:
            expr = self.steps.define(expr, MODES[var.type], var.name)
        if is_kept:
            self.steps.keep(expr)
        self.values[var] = expr

    def address(self, args: list[gimple.Value], access: gimple.Access) -> tuple[Expr, Memory]:
        base = address = self.value(args[0])
        if access.scale:
            offset = self.arithmetic.times(self.value(args[1]), access.scale, Type.I64)
            if access.scale.bit_count() > 1:
                offset = self.steps.define(offset, "DI")
            address = op("plus", offset, base)
        address = simplify(op("plus", address, access.offset), self.fn.backend.isa)
        if follower := self.followers.get(args[0]):
            invariant = self.invariants[args[0], access.offset]
            address = follower.address(self.value(follower.leader.var), invariant)
        if isinstance(base, Sym) and not access.scale:
            address = Sym(base.name, base.offset + access.offset)
        name = base.name if isinstance(base, Sym) else ""
        alias_class = access.alias_class if self.options[STRICT_ALIASING.name] else ""
        return address, Memory(name, alias_class, access.is_volatile, cleared=access.cleared)

    def load(self, stmt: gimple.Load) -> None:
        var, type = stmt.result, stmt.access.type
        address, memory = self.address(stmt.args, stmt.access)
        code, extend = memory_code(type), extension(type)
        member = None if memory.is_volatile else self.arrivals.member(address, type)
        if member is None:
            self.values[var] = self.steps.load(code, address, memory, extend, MODES[type], var.name)
        else:
            self.values[var] = self.steps.define(member, MODES[type], var.name)
        if var.name and self.options.level == 0:
            self.steps.keep(self.values[var])

    def store(self, stmt: gimple.Store) -> None:
        type, stored = stmt.access.type, stmt.args[-1]
        address, memory = self.address(stmt.args, stmt.access)
        value: Expr
        if type.is_float and stored == gimple.Const(0.0, type):
            code, value = f"mem{type.bits}", 0  # the integer zero register has the same bits
        else:
            code, value = memory_code(type), self.steps.as_loaded(self.value(stored), type.bits)

        def emit() -> None:
            self.select.store(code, address, self.steps.low_bits(value, type.bits), memory)

        self.steps.do(emit, address, value)

    def blit(self, stmt: gimple.Blit) -> None:
        dest, *rest = args = [self.value(arg) for arg in stmt.args]
        source, memory = rest[0] if rest else None, Memory(is_volatile=stmt.is_volatile)
        self.steps.do(
            lambda: calls.blit(self.select, dest, source, stmt.size, stmt.align, memory), *args
        )

    def call(self, stmt: gimple.Call, is_tail: bool) -> None:
        callee, *args = [self.value(arg) for arg in stmt.args]
        select, signature = self.select, stmt.signature
        results = calls.in_pseudos(select, calls.result_parts(select.backend, signature.result))
        if stmt.result:
            self.values[stmt.result] = results[0][2]
            results[0][2].name = stmt.result.name
        elif isinstance(signature.result, Aggregate):
            self.arrivals.note(args[-1], signature.result, results)
        else:
            results = []
        action = partial(calls.call, select, callee, args, signature, results, is_tail=is_tail)
        self.steps.do(action, callee, *args)

    def is_tail_call(self, stmt: gimple.Call, block: gimple.Block) -> bool:
        """Whether the function has nothing left to do but return this call's result."""
        if not self.options[TAIL_CALLS.name] or stmt is not block.stmts[-2]:
            return False
        if returned_after(block) not in ([], [stmt.result]):
            return False
        backend, remarks = self.fn.backend, self.remarks.under(TAIL_CALLS.name)
        if self.source.calls_setjmp:
            why = "a longjmp may come back to this function's frame"
        elif self.source.slots or self.fn.has_alloca or self.source.signature.named is not None:
            why = "the callee might use this function's frame"
        elif calls.place_arguments(backend, stmt.signature)[1] > len(backend.arguments["int"]):
            why = "some of its arguments go on the stack"
        elif isinstance(stmt.signature.result, Aggregate) or self.source.returns_aggregate:
            why = "it returns a struct"
        else:
            remarks.applied(stmt.origin, "the call became a jump: nothing is left to do here")
            return True
        remarks.missed(stmt.origin, f"the last call stays a call: {why}")
        return False

    def asm(self, stmt: gimple.Asm) -> None:
        text, args = stmt.text, [self.value(arg) for arg in stmt.args]
        results: list[Reg] = [
            self.fn.new_pseudo("DF" if text.is_floating(n) else "DI") for n in text.results
        ]
        if stmt.result:
            self.values[stmt.result], results[0].name = results[0], stmt.result.name
        self.asm_outputs = results
        self.steps.keep(*args)
        self.steps.do(partial(AsmExpansion(self.select, text).emit, args, results), *args)

    def builtin(self, stmt: gimple.Builtin) -> None:
        select, backend = self.select, self.fn.backend
        args = [self.value(arg) for arg in stmt.args]
        dest = self.new_register(stmt.result) if stmt.result else self.fn.new_pseudo()

        def emit() -> None:
            match stmt.name, args:
                case "va_start", [va_list]:
                    slots = calls.place_arguments(backend, self.source.signature)[1]
                    backend.va_start(select, va_list, slots)
                case "va_arg", [va_list, int(size), is_float]:
                    bank: Bank = "float" if is_float else "int"
                    backend.va_arg(select, dest, va_list, round_up(size, 8), bank)
                case "alloca", [size]:
                    rounded = op("and", op("plus", size, STACK_ALIGN - 1), -STACK_ALIGN)
                    select.set(backend.sp, op("minus", backend.sp, simplify(rounded, backend.isa)))
                    select.set(dest, op("plus", backend.sp, Sym(ABOVE_OUTGOING, 0, "low")))
                case "prefetch", [address]:
                    prefetch.expand_builtin(select, address, self.options)
                case "stack_save", []:
                    select.set(dest, backend.sp)
                case "stack_restore", [mark]:
                    select.set(backend.sp, mark)
                case _:
                    backend.trap(select)

        if stmt.name != "prefetch":  # its address may be folded into it, as a load's is
            self.steps.keep(*args)
        self.steps.do(emit, *args)

    def leave(self, stmt: gimple.Terminator, block: gimple.Block) -> None:
        select, here = self.select, self.blocks[block]
        args = [self.value(arg) for arg in stmt.args]
        targets = self.edges(block, stmt.targets)
        match stmt:
            case gimple.Branch() if targets[0] is not targets[1]:
                sides = self.steps.equality(*args) if stmt.op in ("eq", "ne") else args
                test = comparison(stmt.op, stmt.args[0].type, *sides)
                here.successors, here.weights = targets, stmt.weights
                self.steps.do(lambda: conditions.branch(select, test, Sym(targets[0].label)), test)
            case gimple.Switch():
                self.steps.keep(*args)
                self.steps.do(lambda: self.switch(stmt, args[0], targets, block), *args)
            case gimple.Return():
                value, signature = args[0] if args else None, self.source.signature
                self.steps.do(
                    lambda: calls.return_(select, value, signature, self.result_address), *args
                )
            case gimple.Unreachable() if not isinstance(block.stmts[-2:][0], gimple.Call):
                self.steps.do(lambda: select.backend.trap(select))
            case _:
                here.successors = targets[:1]

    def switch(
        self, stmt: gimple.Switch, value: Expr, targets: list[Block], block: gimple.Block
    ) -> None:
        select = self.select
        reg, before = select.reg(value), select.take()
        lowering = SwitchLowering(select, reg, targets[-1], bool(self.options[JUMP_TABLES.name]))
        numbers = (integer_constant(case, stmt.args[0].type) for case in stmt.cases)
        *weights, otherwise = stmt.weights or [0] * len(targets)
        runs = runs_of(zip(numbers, targets, weights, strict=False))
        self.blocks[block].successors = [lowering.decide(runs, otherwise)]
        lowering.explain(runs)
        self.added[block][:0] = lowering.blocks
        select.out = before

    def edges(self, block: gimple.Block, targets: list[gimple.Block]) -> list[Block]:
        """Where each edge leads, by way of the copies that stand for the target's phis."""
        leads_to = {target: self.blocks[target] for target in targets}
        is_only_edge = len(leads_to) == 1
        for target in leads_to:
            inputs = self.phi_inputs.get((block, target), [])
            copies = [(dest, self.copied(value)) for dest, value in inputs]
            self.steps.keep(*(value for _, value in copies))
            # Constants may be set ahead of a branch, unless the old values are still needed.
            is_harmless = all(isinstance(value, int) for _, value in copies) and len(copies) < 3
            is_harmless &= not self.dominators.dominates(target, block) and len(targets) == 2
            if copies and (is_only_edge or is_harmless):
                self.steps.do(partial(self.copy_all, copies))
            elif copies:
                edge = self.fn.new_block()
                edge.successors, leads_to[target] = [leads_to[target]], edge
                self.copy_all(copies)
                edge.insns = self.select.take()
                self.added[block].append(edge)
        return [leads_to[target] for target in targets]

    def copied(self, value: gimple.Value) -> Expr:
        """A phi's input. A float constant is loaded on its own edge only."""
        if isinstance(value, gimple.Const) and isinstance(value.value, float):
            return float_constant(value.value, value.type)
        return self.value(value)

    def copy_all(self, copies: Copies) -> None:
        """Phis all read before any writes, so a value that one of them overwrites is set aside."""
        overwritten = {dest for dest, value in copies if value is not dest}
        saved: Copies = []
        for dest, value in copies:
            if isinstance(value, Reg) and value in overwritten:
                spare = self.fn.new_pseudo_like(value)
                self.select.set(spare, value)
                value = spare
            saved.append((dest, value))
        for dest, value in saved:
            if value is not dest:
                self.select.start_with(dest, value)
