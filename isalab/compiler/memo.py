"""Remembering compiled results, so that a switch redoes only what it affects.

A result is kept with the options that were consulted while it was made, and is used again for as
long as those have the same values. No pass has to declare what it depends on.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from typing import Generic, TypeVar

from isalab.options import Options, Setting

Result = TypeVar("Result")
VARIANTS_KEPT = 4


class Memo(Generic[Result]):
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._kept: OrderedDict[Hashable, list[tuple[Mapping[str, Setting | None], Result]]]
        self._kept = OrderedDict()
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
        for consulted, result in variants:
            if options.agree_with(consulted) and is_fresh(result):
                return result
        watched = options.unconsulted()
        result = make(watched)
        with self._lock:
            self._kept[key] = [(watched.consulted, result), *variants][:VARIANTS_KEPT]
            self._kept.move_to_end(key)
            if len(self._kept) > self._capacity:
                self._kept.popitem(last=False)
        return result

    def variants(self, key: Hashable, options: Options) -> list[Result]:
        """What is kept for this key at this level, whatever the other options were."""
        return [result for _, result in self._kept.get((key, options.level), [])]

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()
