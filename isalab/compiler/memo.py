"""Remembering compiled results, so that a switch redoes only what it affects.

A result is kept with the options that were consulted while it was made, and is used again for as
long as those have the same values. No pass has to declare what it depends on.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from isalab.options import Options, Setting

Result = TypeVar("Result")
VARIANTS_KEPT = 4


@dataclass
class _Variant(Generic[Result]):
    consulted: Mapping[str, Setting | None]
    result: Result
    size: int
    used: int  # the number of trims before its last use


class Memo(Generic[Result]):
    def __init__(self, capacity: int, size_of: Callable[[Result], int], spare: int) -> None:
        """Holds `capacity` keys at most. `trim` leaves older results of size `spare` in all."""
        self._capacity, self._size_of, self._spare = capacity, size_of, spare
        self._kept: OrderedDict[Hashable, list[_Variant[Result]]] = OrderedDict()
        self._trims = 0
        self._lock = threading.Lock()  # two explorers may compile at once

    def get(
        self,
        key: Hashable,
        options: Options,
        make: Callable[[Options], Result],
        is_fresh: Callable[[Result], bool] = lambda result: True,
    ) -> Result:
        key = key, options.level
        variants = self._kept.get(key, [])
        for each in variants:
            if options.agree_with(each.consulted) and is_fresh(each.result):
                each.used = self._trims
                return each.result
        watched = options.unconsulted()
        result = make(watched)
        made = _Variant(watched.consulted, result, self._size_of(result), self._trims)
        with self._lock:
            self._kept[key] = [made, *variants][:VARIANTS_KEPT]
            self._kept.move_to_end(key)
            if len(self._kept) > self._capacity:
                self._kept.popitem(last=False)
        return result

    def variants(self, key: Hashable, options: Options) -> list[Result]:
        """What is kept for this key at this level, whatever the other options were."""
        return [each.result for each in self._kept.get((key, options.level), [])]

    def trim(self) -> None:
        """Keep all that was used since the last trim, and the latest of the rest that fit.

        So a program of any size is remembered whole, but its earlier versions do not pile up.
        """
        with self._lock:
            held = [(key, each) for key, variants in self._kept.items() for each in variants]
            room = self._spare
            for key, each in sorted(held, key=lambda pair: -pair[1].used):
                if each.used < self._trims and (room := room - each.size) < 0:
                    self._kept[key] = [other for other in self._kept[key] if other is not each]
                    if not self._kept[key]:
                        del self._kept[key]
            self._trims += 1

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()
