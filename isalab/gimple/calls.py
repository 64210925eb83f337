"""The call graph: which symbols each function and variable of a unit mentions."""

from dataclasses import dataclass, field

from isalab.flow import reverse_postorder
from isalab.gimple.ir import Address, Call, Function, Global, Unit


def callee_name(call: Call) -> str:
    """The function that is called, or "" if that is known only at run time."""
    callee = call.args[0]
    return callee.of if isinstance(callee, Address) and isinstance(callee.of, str) else ""


@dataclass(eq=False)
class Symbol:
    definition: Function | Global | None
    successors: list["Symbol"] = field(default_factory=list)  # one for each mention of another
    mentions: int = 0  # of this one
    calls: list[Call] = field(default_factory=list)  # of this one


class CallGraph:
    def __init__(self, unit: Unit) -> None:
        definitions: dict[str, Function | Global] = {**unit.globals, **unit.functions}
        self.symbols = {name: Symbol(definition) for name, definition in definitions.items()}
        for name, variable in unit.globals.items():
            for pointer in variable.pointers.values():
                self._mention(name, pointer)
        for name, fn in unit.functions.items():
            for stmt in fn.statements():
                for arg in stmt.args:
                    if isinstance(arg, Address):
                        self._mention(name, arg)
                if isinstance(stmt, Call) and (callee := self.symbols.get(callee_name(stmt))):
                    callee.calls.append(stmt)
        roots = [name for name, it in definitions.items() if it.is_exported or it.is_used]
        outside = Symbol(None, [self.symbols[name] for name in roots])
        self.used = [symbol.definition for symbol in reversed(reverse_postorder(outside)[1:])]

    def _mention(self, user: str, address: Address) -> None:
        if isinstance(address.of, str) and (symbol := self.symbols.get(address.of)):
            self.symbols[user].successors.append(symbol)
            symbol.mentions += 1

    def callees_first(self) -> list[Function]:
        """The functions that can be reached, each after those it calls, recursion apart."""
        return [definition for definition in self.used if isinstance(definition, Function)]

    def all_calls(self, fn: Function) -> list[Call] | None:
        """Every call of a function, unless there may be others, by pointer or from other units."""
        symbol = self.symbols[fn.name]
        is_open = fn.is_exported or fn.is_used
        return None if is_open or symbol.mentions > len(symbol.calls) else symbol.calls
