"""Inlining small callees at hot calls. A callee keeps its registers and its frame."""

from isalab.isa.expr import Reg, Sym
from isalab.postlink import rows
from isalab.postlink.edits import direct_jump, tidy
from isalab.postlink.frames import frame_accesses, is_saved
from isalab.postlink.liveness import Changes
from isalab.postlink.model import CALL, Lifted, Routine, block_counts, size_of
from isalab.rtl.ir import Block, Insn, Memory

HOT = 0.0005  # a call's share of all the instructions that run
GUESSED_LIMIT = 12  # instructions, where only a loop suggests that a call is hot
MOST_GROWTH = 0.05  # of the input's code


def inline_calls(program: Lifted) -> None:
    """Copy small functions into the places that call them most."""
    inliner = _Inliner(program)
    for routine in _callees_first(program):
        inliner.inline_into(routine)


def _callees_first(program: Lifted) -> list[Routine]:
    order, seen = [], set()
    stack = [(routine, False) for routine in reversed(program.lifted()) if routine.fn.count]
    while stack:
        routine, is_done = stack.pop()
        if is_done:
            order.append(routine)
        elif routine not in seen and not routine.why_kept and routine.fn.count:
            seen.add(routine)
            stack.append((routine, True))
            stack += [(each, False) for each in map(program.callee, routine.fn.insns()) if each]
    return order


class _Inliner:
    def __init__(self, program: Lifted) -> None:
        self.program, self.changes = program, Changes(program).of
        self.limit = int(program.options["inline-size"])
        self.room = max(MOST_GROWTH * len(program.image.code), 16 * self.limit)
        self.copies = 0
        self.least: float = 2  # more than once for each call of the caller
        if program.has_profile:
            counts = (item for r in program.lifted() for item in block_counts(r.fn).items())
            self.least = max(HOT * sum(count * len(block.insns) for block, count in counts), 2)
        else:
            self.limit = min(self.limit, GUESSED_LIMIT)

    def inline_into(self, caller: Routine) -> None:
        before, blocks = self.copies, []
        for block, count in block_counts(caller.fn).items():
            blocks.append(block)
            for insn in list(block.insns) if count >= self.least else ():
                if insn.is_call and (callee := self.program.callee(insn)):
                    if why_not := self._why_not(caller, callee, insn):
                        message = f"'{callee.name}' is not inlined: {why_not}"
                        self.program.missed(caller, message, insn.origin)
                    else:
                        blocks += self._splice(caller, blocks[-1], insn, callee, count)
        caller.fn.blocks = blocks
        if self.copies > before:
            tidy(caller.fn)
            caller.is_swept = self.program.has_linkages = False

    def _why_not(self, caller: Routine, callee: Routine, call: Insn) -> str:
        fn, ra = callee.fn, self.program.backend.ra
        if callee.why_kept or callee is caller:
            return "it is kept as it is" if callee.why_kept else "it calls itself"
        if (size := size_of(fn.blocks)) > 4 * self.limit:
            return f"it has {size // 4} instructions, over the limit of {self.limit}"
        if size > self.room:
            return "the program has grown enough"
        if any(block.table for block in fn.blocks):
            return "it has a jump table"
        for insn in fn.insns():
            jump = rows.jump_of(insn, fn.backend.isa) if insn.shape.jumps else None
            is_unusual = jump and insn.linkage and not _is_usual(insn, jump, ra)
            if is_unusual or rows.calls_system(insn.row):
                return "it calls the system, or has a convention of its own"
            if ra in insn.uses + insn.defs and not insn.linkage and not is_saved(insn):
                return "it looks at its return address"
        if ra not in call.defs or frame_accesses(fn) is None:
            return "its frame is not understood"
        return ""

    def _splice(
        self, caller: Routine, block: Block, call: Insn, callee: Routine, count: float
    ) -> list[Block]:
        """End a block at a call. Gives the copy of the callee, and last the rest of the block."""
        fn, index = caller.fn, block.insns.index(call)
        rest, share = fn.new_block(), min(count / max(callee.fn.count or 0, 1), 1)
        share = share if self.program.has_profile else count
        rest.insns, rest.successors = block.insns[index + 1 :], block.successors
        rest.weights, rest.table = block.weights, block.table
        twins = {original: fn.new_block() for original in callee.fn.blocks}
        self.copies += 1
        for original, runs in block_counts(callee.fn).items():
            twin = twins[original]
            twin.insns = [self._copy(insn) for insn in original.insns]
            twin.weights = [weight * share for weight in original.weights]
            if (last := twin.exit) and last.linkage:
                twin.insns[-1:] = self._as_call(last, caller)
                twin.successors, twin.weights = [rest], [runs * share]
            else:
                twin.set_successors([twins[each] for each in original.successors])
        block.insns, block.table = block.insns[:index], ""
        block.successors, block.weights = [twins[callee.fn.blocks[0]]], [count]
        if self.program.has_profile:
            _scale(callee, 1 - share)
        changed = self.changes[caller]
        caller.preserves |= {reg for reg in callee.preserves if not changed >> reg.number & 1}
        self.room -= size_of(twins.values())
        self.program.applied(caller, f"'{callee.name}' is inlined", call.origin)
        return [*twins.values(), rest]

    def _copy(self, insn: Insn) -> Insn:
        twin = insn.copy()
        if is_saved(insn):
            twin.memory = Memory(f"{insn.memory.object}.{self.copies}")
        return twin

    def _as_call(self, last: Insn, caller: Routine) -> list[Insn]:
        """What stands for a return or a tail call, in the copy."""
        if last.linkage and last.linkage.kind == "return":
            return []
        target = last.operands.get(last.shape.target)
        return [
            direct_jump(caller.fn, target if isinstance(target, Sym) else last.uses[0], CALL, last)
        ]


def _is_usual(insn: Insn, jump: rows.Jump, ra: Reg) -> bool:
    is_return = insn.linkage and insn.linkage.kind == "return"
    return jump.through is ra if is_return else jump.through is not ra


def _scale(routine: Routine, factor: float) -> None:
    routine.fn.count = round((routine.fn.count or 0) * factor)
    for block in routine.fn.blocks:
        block.weights = [weight * factor for weight in block.weights]
