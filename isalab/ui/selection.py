"""The place in the C that the user is looking at. Views that share one are linked."""

from traitlets import HasTraits, Instance

from isalab.diagnostics import NOWHERE, Origin


class Selection(HasTraits):
    """A view sets `origin` when the user picks something, and observes it to light relatives.

    A column of 0 selects the whole line, and NOWHERE selects nothing.
    """

    origin: Instance[Origin] = Instance(Origin, args=NOWHERE)

    def covers(self, origin: Origin) -> bool:
        """Whether something comes from the selected line."""
        return bool(origin.line) and origin[:2] == self.origin[:2]

    def is_exactly(self, origin: Origin) -> bool:
        """Whether something comes from the selected expression."""
        return bool(origin.column) and origin == self.origin
