"""The controls: a slider with a box for any expression, and a table of those for the accesses."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import ipywidgets

from isalab.alias.ranges import Access, Load, Store
from isalab.ui.controls import button

MAX_ACCESSES = 32
OFFSETS, SIZES = range(-64, 65), range(1, 33)

OnChange = Callable[[], None]


class Field(ipywidgets.HBox):  # type: ignore[misc]
    """The text is the value. The slider offers the usual ones, and follows the text if it can."""

    def __init__(
        self, label: str, tip: str, choices: Iterable[object], value: object, on_change: OnChange
    ) -> None:
        self.slider = ipywidgets.SelectionSlider(
            options=[*map(str, choices)], readout=False, tooltip=tip
        )
        self.text = ipywidgets.Text(continuous_update=False, tooltip=tip)
        name = [ipywidgets.Label(label, tooltip=tip)] if label else []
        super().__init__([*name, self.slider, self.text])
        self.add_class("isalab-field")
        self.text.observe(self._follow, "value")
        self.value = value
        self.slider.observe(lambda change: setattr(self, "value", change.new), "value")
        self.text.observe(lambda _: on_change(), "value")

    @property
    def value(self) -> Any:
        return self.text.value.strip()

    @value.setter
    def value(self, value: object) -> None:
        self.text.value = str(value)

    def _follow(self, _change: object) -> None:
        is_offered = self.value in self.slider.options
        (self.remove_class if is_offered else self.add_class)("isalab-typed")
        if is_offered:
            self.slider.value = self.value


class Row(ipywidgets.HBox):  # type: ignore[misc]
    def __init__(self, on_change: OnChange, on_remove: Callable[["Row"], None]) -> None:
        self.name = ipywidgets.Label()
        self.kind = ipywidgets.Dropdown(
            options=[("load", Load), ("store", Store)], tooltip="The kind of access"
        )
        self.offset = Field("", "Bytes from the base", OFFSETS, 0, on_change)
        self.size = Field("", "Bytes read or written", SIZES, 4, on_change)
        self.kind.observe(lambda _: on_change(), "value")
        remove = button("\N{MULTIPLICATION SIGN}", "Remove this access", lambda: on_remove(self))
        super().__init__([self.name, self.kind, self.offset, self.size, remove])
        self.add_class("isalab-access")

    @property
    def access(self) -> Access:
        access: Access = self.kind.value(self.offset.value, self.size.value)
        return access


class AccessTable(ipywidgets.VBox):  # type: ignore[misc]
    """The loads and stores, in the order of the loop's body."""

    def __init__(self, on_change: OnChange) -> None:
        self._on_change = on_change
        self.rows: list[Row] = []
        self._spellings: list[str] = []
        self._spare: list[Row] = []  # a row is some twenty widgets, so it is used again
        self._body = ipywidgets.VBox().add_class("isalab-access-rows")
        titles = ["in order", "", "offset", "size"]
        head = ipywidgets.HTML("".join(f"<span>{title}</span>" for title in titles))
        self._adders = [
            button("Add a load", "At the end of the body", lambda: self.add(Load)),
            button("Add a store", "At the end of the body", lambda: self.add(Store)),
        ]
        foot = ipywidgets.HBox(self._adders)
        super().__init__([head.add_class("isalab-access-head"), self._body, foot])

    @property
    def accesses(self) -> list[Access]:
        return [row.access for row in self.rows]

    def fill(self, accesses: Sequence[Access], spellings: Sequence[str] = ()) -> None:
        pool = self.rows + self._spare
        pool += [Row(self._on_change, self.remove) for _ in accesses[len(pool) :]]
        self._spellings = list(spellings or [""] * len(accesses))
        for number, (row, access) in enumerate(zip(pool, accesses, strict=False)):
            row.name.value = row.name.tooltip = f"{number + 1} {self._spellings[number]}"
            row.kind.value = Load if isinstance(access, Load) else Store
            row.offset.value, row.size.value = access.offset, access.size
        self.rows, self._spare = pool[: len(accesses)], pool[len(accesses) :]
        self._body.children = self.rows
        for adder in self._adders:
            adder.disabled = len(accesses) >= MAX_ACCESSES
        self._on_change()

    def add(self, kind: type[Access]) -> None:
        self.fill([*self.accesses, kind(0, 4)], [*self._spellings, ""])

    def remove(self, row: Row) -> None:
        kept = [index for index, each in enumerate(self.rows) if each is not row]
        self.fill([self.rows[i].access for i in kept], [self._spellings[i] for i in kept])
