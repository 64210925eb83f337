"""Combining insns that have been selected already into one of a user's own rows.

The selector sees trees of arithmetic. It sees neither a load inside one, nor what a target's
expander has made of an operation. Here an insn's meaning is matched again, with the meanings of
the insns that only it reads put in, as GCC's combine pass does. It ends expansion.
"""

from collections import Counter
from collections.abc import Iterator

from isalab.isa.expr import Expr, Op, Reg, op
from isalab.rtl.dependence import may_conflict
from isalab.rtl.ir import UNKNOWN_MEMORY, Block, Insn, Pseudo
from isalab.rtl.own import OwnMatcher
from isalab.rtl.printer import effects_of
from isalab.rtl.select import Selector
from isalab.rtl.spellings import usual

FARTHEST = 64  # insns from a producer to its reader


def combine(select: Selector) -> None:
    combiner = _Combiner(select)
    for block in select.fn.blocks:
        combiner.run(block)


def _holds_up(load: Insn, later: Insn) -> bool:
    if later.shape.jumps or later.shape.signals or later.memory.is_volatile:
        return True
    return bool(later.shape.stores) and may_conflict(load, later, same_base=False)


class _Combiner:
    def __init__(self, select: Selector) -> None:
        self.select, self.isa = select, select.backend.isa
        insns = list(select.fn.insns())
        self.times_set = Counter(reg for insn in insns for reg in insn.defs)
        self.readers = Counter(reg for insn in insns for reg in set(insn.uses))
        self.matcher = OwnMatcher(self.see, select.is_word, needs_words=True)
        self.meanings: dict[Insn, Expr] = {}
        self.before: list[Insn] = []  # the insns ahead of the one that is being matched
        self.places: dict[Reg, int] = {}

    def sets_one_value(self, insn: Insn) -> bool:
        match insn.defs, insn.row.effects:
            case [Pseudo() as dest], [(_, _, 1)]:
                return self.times_set[dest] == 1 and not (insn.is_move or insn.has_side_effects)
        return False

    def meaning(self, insn: Insn) -> Expr:
        if insn not in self.meanings:
            dest, value, _ = effects_of(insn, self.isa)[0]
            self.meanings[insn] = usual(op("store", dest, value) if insn.shape.stores else value)
        return self.meanings[insn]

    def producer(self, expr: Expr) -> Insn | None:
        """The insn that sets a register for one reader, if it would do the same in that's place."""
        place = self.places.get(expr) if isinstance(expr, Reg) else None
        if place is None or len(self.before) - place > FARTHEST:
            return None
        insn = self.before[place]
        for later in self.before[place + 1 :]:
            if (insn.shape.loads and _holds_up(insn, later)) or {*later.overwrites} & {*insn.uses}:
                return None
        return insn

    def see(self, expr: Expr) -> Expr:
        if insn := self.producer(expr):
            return self.see(self.meaning(insn))
        constant = self.select.fn.constants.get(expr) if isinstance(expr, Reg) else None
        return constant if isinstance(constant, int) else expr

    def absorbed(self, insn: Insn, kept: list[Expr]) -> Iterator[Insn]:
        for reg in set(insn.uses).difference(kept):
            if producer := self.producer(reg):
                yield producer
                yield from self.absorbed(producer, kept)

    def combined(self, insn: Insn) -> tuple[list[Insn], list[Insn]]:
        """What to put in an insn's place, and the earlier insns that this makes needless."""
        is_store = insn.shape.stores and len(insn.row.effects) == 1 and not insn.memory.is_volatile
        if not (is_store or self.sets_one_value(insn)) or self.places.keys().isdisjoint(insn.uses):
            return [insn], []
        dest, expr = None if is_store else insn.defs[0], self.see(self.meaning(insn))
        patterns, bank = self.select.backend.own, dest.bank if dest else None
        found = self.matcher.first(patterns, bank, expr) if isinstance(expr, Op) else None
        kept = list(found.bindings.values()) if found else []
        if not found or found.loose_constants or not all(isinstance(v, Reg | int) for v in kept):
            return [insn], []
        if not (needless := list(self.absorbed(insn, kept))):
            return [insn], []
        accesses = [each for each in (insn, *needless) if each.shape.loads or each.shape.stores]
        memory = accesses[0].memory if len(accesses) == 1 else UNKNOWN_MEMORY
        self.select.origin = insn.origin
        self.select.place(found, dest, memory._replace(cleared="", is_constant=False))
        return self.select.take(), needless

    def run(self, block: Block) -> None:
        self.before, self.places, gone = [], {}, set[Insn]()
        for insn in block.insns:
            insns, needless = self.combined(insn)
            gone.update(needless)
            self.before += insns
            if len(insns) == 1 and self.sets_one_value(insns[0]):
                dest = insns[0].defs[0]
                if self.readers[dest] == 1:
                    self.places[dest] = len(self.before) - 1
        block.insns = [insn for insn in self.before if insn not in gone]
