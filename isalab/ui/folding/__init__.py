"""The folding view: the code of two builds laid onto one instruction cache, side by side."""

from isalab.ui.folding.view import FoldingView

__all__ = ["FoldingView"]
