"""Polynomials in GIMPLE values, with arithmetic modulo 2**64 as addresses have it."""

from dataclasses import dataclass

from isalab.gimple.ir import Address, Const, Value, Var
from isalab.gimple.types import Type

Atom = Var | Address
Product = tuple[Atom, ...]  # the empty product is 1


@dataclass(slots=True)
class Polynomial:
    terms: dict[Product, int]  # with their coefficients, none of which is 0

    @staticmethod
    def of(value: Value | int) -> "Polynomial":
        if isinstance(value, Var):
            return Polynomial({(value,): 1})
        if isinstance(value, Address):
            return Polynomial({(Address(value.of),): 1}) + value.offset
        number = Type.I64.wrap(int(value.value) if isinstance(value, Const) else value)
        return Polynomial({(): number} if number else {})

    def __add__(self, other: "Polynomial | int") -> "Polynomial":
        terms = dict(self.terms)
        for product, factor in ({(): other} if isinstance(other, int) else other.terms).items():
            terms[product] = Type.I64.wrap(terms.get(product, 0) + factor)
            if not terms[product]:
                del terms[product]
        return Polynomial(terms)

    def __sub__(self, other: "Polynomial | int") -> "Polynomial":
        return self + other * -1

    def __mul__(self, other: "Polynomial | int") -> "Polynomial":
        if isinstance(other, int):
            scaled = {p: Type.I64.wrap(factor * other) for p, factor in self.terms.items()}
            return Polynomial({product: factor for product, factor in scaled.items() if factor})
        total = Polynomial({})
        for right, factor in other.terms.items():
            terms = {tuple(sorted(left + right, key=_rank)): f for left, f in self.terms.items()}
            total += Polynomial(terms) * factor
        return total

    @property
    def offset(self) -> int:
        """The constant term."""
        return self.terms.get((), 0)

    @property
    def number(self) -> int | None:
        """Its value, if it is a constant."""
        return None if any(self.terms) else self.offset

    @property
    def shape(self) -> frozenset[tuple[Product, int]]:
        """What it shares with the polynomials that differ from it by a constant."""
        return frozenset(term for term in self.terms.items() if term[0])

    def __str__(self) -> str:
        """In the programmer's names, pointers first: `from - to + 4*n`."""

        def place(term: tuple[Product, int]) -> tuple[bool, ...]:
            product, factor = term
            return not product, not any(a.type is Type.PTR for a in product), factor < 0

        text = ""
        for product, factor in sorted(self.terms.items(), key=place):
            number = [str(abs(factor))] * (abs(factor) != 1 or not product)
            text += f" {'-' if factor < 0 else '+'} {'*'.join([*number, *map(_name, product)])}"
        return "-" + text[3:] if text.startswith(" -") else text[3:] or "0"


def _name(atom: Atom) -> str:
    named = atom if isinstance(atom, Var) else atom.of
    return named if isinstance(named, str) else named.name or f"_{named.number}"


def _rank(atom: Atom) -> int:
    return atom.number if isinstance(atom, Var) else 0
