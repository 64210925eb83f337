"""Constant propagation over the whole program, which knows its addresses and its read-only data."""

from collections import Counter
from heapq import heappop, heappush

from isalab.flow import reverse_postorder
from isalab.isa.evaluate import signed
from isalab.isa.expr import Reg, Sym, op
from isalab.postlink.edits import tidy
from isalab.postlink.model import GOT_SLOT, Lifted, Routine
from isalab.postlink.values import State, Value, Values
from isalab.presentation.words import counted
from isalab.rtl.ir import Block, Insn
from isalab.rtl.select import Selector

Tally = Counter[tuple[str, str]]  # by what was changed, and how
WORD_LIMIT = (1 << 31) - 0x8000


def propagate_constants(program: Lifted) -> None:
    """Replace loads from the GOT and from read-only data by their values, and decide branches."""
    values, program.has_linkages = Values(program), False
    for routine, states in _solve(program, values).items():
        tally: Tally = Counter()
        for block, state in states.items():
            _rewrite(block, dict(state), routine, values, tally)
        if tally:
            tidy(routine.fn)
        for (noun, outcome), count in tally.items():
            remark = program.missed if "left" in outcome else program.applied
            remark(routine, f"{counted(count, noun)} {outcome}")


def _meet(old: State | None, new: State) -> State:
    if old is None:
        return dict(new)
    return {key: value for key, value in old.items() if new.get(key) == value}


def _solve(program: Lifted, values: Values) -> dict[Routine, dict[Block, State]]:
    """What holds as each block starts. A routine starts with what all calls of it agree on."""
    unknown = program.address_taken()
    for routine in program.routines.values():
        if routine.why_kept:
            unknown.update(other for other, _ in program.mentions(routine))
    lifted = program.lifted()
    entries = {routine: dict(values.always) for routine in lifted if routine in unknown}
    solved, pending = {}, dict.fromkeys(entries)
    while pending:
        for routine in list(pending):
            del pending[routine]
            solved[routine], calls = _solve_routine(routine, entries[routine], values)
            for callee, state in calls:
                met = _meet(entries.get(callee), state)
                if not callee.why_kept and met != entries.get(callee):
                    entries[callee], pending[callee] = met, None
    return {routine: solved[routine] for routine in lifted if routine in solved}


def _solve_routine(
    routine: Routine, entry: State, values: Values
) -> tuple[dict[Block, State], list[tuple[Routine, State]]]:
    order = reverse_postorder(routine.fn.blocks[0])
    rank = {block: index for index, block in enumerate(order)}
    states, heap, queued = {order[0]: entry}, [0], {0}
    calls: dict[Insn, tuple[Routine, State]] = {}
    while heap:
        queued.remove(index := heappop(heap))
        block = order[index]
        state = dict(states[block])
        for insn in block.insns:
            if insn.linkage and (callee := values.program.callee(insn)):
                passed = (k for k in state if isinstance(k, Reg) and k not in insn.defs)
                calls[insn] = callee, {key: state[key] for key in passed} | values.always
            values.step(insn, state)
        way = _way_taken(block, state, values)
        for successor in block.successors if way is None else [block.successors[way]]:
            old = states.get(successor)
            states[successor] = _meet(old, state)
            if (old is None or len(states[successor]) < len(old)) and rank[successor] not in queued:
                queued.add(rank[successor])
                heappush(heap, rank[successor])
    return states, list(calls.values())


def _way_taken(block: Block, state: State, values: Values) -> int | None:
    """The index of the successor that a branch is sure to go to."""
    if len(block.successors) != 2 or block.table:
        return None
    branch = block.insns[-1]
    if all(reg in state for reg in branch.uses):
        outcome = values.evaluate(branch.row.effects[0].when, branch, state)
        return int(not outcome) if isinstance(outcome, int) else None
    return None


def _rewrite(block: Block, state: State, routine: Routine, values: Values, tally: Tally) -> None:
    done: list[Insn] = []
    run, held = 0, None  # the insns just before that only build one register, and what it had
    for insn in block.insns:
        dest = insn.defs[0] if insn.defs else None
        if not (run and done[-1].defs[0] is dest):
            run, held = 0, state.get(dest) if dest else None
        base = insn.uses[-1] if insn.shape.loads else None
        base_value = state.get(base) if base else None
        value = values.step(insn, state)
        if value is None or dest is None or isinstance(value, frozenset):
            done.append(insn)
            run = 0
        elif value == held:
            del done[len(done) - run :]
            tally["constant", "already in the register"] += 1
            run = 0
        else:
            select = Selector(routine.fn, insn.origin)
            if insn.shape.loads:
                source = "the GOT" if insn.memory is GOT_SLOT else "read-only data"
                is_built = build(select, dest, value, values.program)
                is_built = is_built or _near(select, dest, value, base, base_value)
                outcome = "replaced by the value" if is_built else "left: the value is too long"
                tally["load", f"from {source} {outcome}"] += 1
            elif _is_short(value) and any(reg not in values.always for reg in insn.uses):
                build(select, dest, value, values.program)
                tally["computation", "replaced by the result"] += 1
            done += select.out or [insn]
            run += len(select.out) or 1
    block.insns = done
    if (way := _way_taken(block, state, values)) is not None:
        del block.insns[-1]
        block.successors, block.weights = [block.successors[way]], [sum(block.weights)]
        tally["branch", "decided"] += 1


def _is_short(value: Value) -> bool:
    """Whether one instruction builds it."""
    if not isinstance(value, int):
        return False
    return value == signed(value, 16) or (abs(value) < WORD_LIMIT and not value & 0xFFFF)


def build(select: Selector, dest: Reg, value: Value, program: Lifted) -> bool:
    """Set a register in at most two instructions, the second an add. False if that cannot be."""
    if isinstance(value, Sym) and program.is_low:
        # Its offset may be a whole old address, which the selector would add in another register.
        select.set(dest, value if value.part else op("plus", *select.split_symbol(value, dest)))
    elif isinstance(value, int) and _is_short(value):
        select.set(dest, value)
    elif isinstance(value, int) and abs(value) < WORD_LIMIT:
        select.set(dest, value - signed(value, 16))
        select.set(dest, op("plus", dest, signed(value, 16)))
    return bool(select.out)


def _near(select: Selector, dest: Reg, value: Value, base: Reg | None, known: Value | None) -> bool:
    """Set a register from the base that it was loaded through, if the value lies near that."""
    if base and isinstance(value, int) and isinstance(known, int) and abs(value - known) < 0x8000:
        select.set(dest, op("plus", base, value - known))
    return bool(select.out)
