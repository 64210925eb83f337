"""`isalab.edit`: change a stage's text, and see what the program then does and costs."""

from isalab.ui.editing.view import EditView

__all__ = ["EditView"]
