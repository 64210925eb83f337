"""Random choices that are the same everywhere.

Python promises a fixed sequence for `Random.random` alone, so every choice is made from that, by
arithmetic that rounds the same way on any machine.
"""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Dice:
    def __init__(self, seed: str) -> None:
        self._next = Random(seed).random

    def real(self, low: float, high: float) -> float:
        return low + (high - low) * self._next()

    def between(self, low: int, high: int) -> int:
        """A whole number, which may be either bound."""
        return low + int((high - low + 1) * self._next())

    def chance(self, probability: float) -> bool:
        return self._next() < probability

    def pick(self, items: Sequence[T]) -> T:
        return items[self.between(0, len(items) - 1)]

    def favour(self, items: Sequence[T]) -> T:
        """An item, early ones far more often than late ones, as with the words of a language."""
        draw = self._next()
        return items[int(len(items) * draw * draw * draw)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self._next())
