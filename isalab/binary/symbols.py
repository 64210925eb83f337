"""The labels and `.set` names of one assembly file, and the values of expressions that use them."""

from collections import Counter
from string import digits

from isalab.binary.objects import Binding
from isalab.binary.syntax import AssemblyError, Expression, combine

Place = tuple[int, int]  # a section's index, and an offset in it


class Symbols:
    def __init__(self) -> None:
        self.labels: dict[str, Place] = {}
        self.equates: dict[str, Expression] = {}
        self.bindings: dict[str, Binding] = {}  # a name that is not here is local
        self.sizes: dict[str, int] = {}
        self.types: dict[str, bool] = {}  # whether each is a function
        self._definitions = Counter[str]()  # of each numeric label so far
        self._resolving: set[str] = set()

    def define(self, name: str, place: Place) -> str:
        """Add a label, and return the name that it goes by."""
        if name[0] in digits:
            self._definitions[name] += 1
            name = f".L{name} {self._definitions[name]}"  # no user's name has a space
        elif name in self.labels or name in self.equates or name == ".":
            raise AssemblyError(f"'{name}' is already defined", name)
        self.labels[name] = place
        return name

    def equate(self, name: str, value: Expression) -> None:
        if name in self.labels or name == ".":
            raise AssemblyError(f"'{name}' is already a label", name)
        try:
            base, offset = self.resolve(value)
        except AssemblyError:  # it depends on labels still to come
            self.equates[name] = value
        else:
            self.equates[name] = ("plus", base, offset) if base else offset

    def bind(self, expression: Expression, here: Place) -> Expression:
        """Fix the names whose meaning changes along the file: ., 1b, 1f and `.set` names."""
        if isinstance(expression, tuple):
            code, a, b = expression
            return combine(code, self.bind(a, here), self.bind(b, here))
        if isinstance(expression, int):
            return expression
        if expression == ".":
            self.labels[name := f".L. {here}"] = here
            return name
        if expression[0] in digits:
            label, is_forward = expression[:-1], expression[-1] == "f"
            return f".L{label} {self._definitions[label] + is_forward}"
        match self.equates.get(expression):
            case int() | ("plus", str(), int()) as value if expression not in self.bindings:
                return value
        return expression

    def resolve(self, expression: Expression) -> tuple[str, int]:
        """A bound expression as a symbol and an offset from it. A constant has no symbol."""
        if isinstance(expression, int):
            return "", expression
        if isinstance(expression, str):
            return self._expand(expression) if expression in self.equates else (expression, 0)
        code = expression[0]
        (first, a), (second, b) = self.resolve(expression[1]), self.resolve(expression[2])
        if code == "minus" and first in self.labels and second in self.labels:
            (section, start), (other, end) = self.labels[first], self.labels[second]
            if section == other:
                first, second, a, b = "", "", a + start, b + end
        offset = combine(code, a, b) if not (first or second) or code in ("plus", "minus") else ""
        if not isinstance(offset, int) or (second and (first or code == "minus")):
            raise self._not_an_address(first, second)
        return first or second, offset

    def _not_an_address(self, *names: str) -> AssemblyError:
        for name in names:
            if name and name not in self.labels:
                return self.undefined(name)
        return AssemblyError(
            "an address can only have a constant added, or a label of its own section subtracted"
        )

    def _expand(self, name: str) -> tuple[str, int]:
        if name in self._resolving:
            raise AssemblyError(f"'{name}' is defined in terms of itself", name)
        self._resolving.add(name)
        try:
            base, offset = self.resolve(self.equates[name])
        finally:
            self._resolving.remove(name)
        self.equates[name] = ("plus", base, offset) if base else offset
        return base, offset

    def constant(self, expression: Expression) -> int | None:
        """The value of a bound expression, if it is a constant by what is known so far."""
        if isinstance(expression, str) and expression not in self.equates:
            return None
        try:
            base, offset = self.resolve(expression)
        except AssemblyError:
            return None
        return None if base else offset

    def undefined(self, name: str) -> AssemblyError:
        if " " not in name:
            return AssemblyError(f"'{name}' is not defined in this file", name)
        label, count = name.removeprefix(".L").split()
        where, use = ("before", "b") if count == "0" else ("after", "f")
        return AssemblyError(f"there is no label '{label}:' {where} this line", label + use)


def is_temporary(name: str) -> bool:
    """Whether a label stays out of the symbol table."""
    return name.startswith((".L", "$L"))
