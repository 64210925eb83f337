"""The Edit tab: the edit view, on the present run and the slider's stage."""

from collections.abc import Callable

from isalab.ui.editing import EditView
from isalab.ui.explorer.trial import Trial
from isalab.ui.selection import Selection


class EditTabView(EditView):
    def __init__(self, selection: Selection, slider_stage: Callable[[], str]) -> None:
        super().__init__(stage=slider_stage(), selection=selection)
        self._slider_stage, self._followed = slider_stage, slider_stage()

    @property
    def edited_stages(self) -> list[str]:
        return list(self._typed)

    def show(self, trial: Trial) -> None:  # type: ignore[override]
        setup = trial.setup
        super().show(trial.program, machine=setup.model, args=setup.args, stdin=setup.stdin)

    def slider_moved(self) -> None:
        stage = self._slider_stage()
        if stage != self._followed and stage in (name for _, name in self.menu.options):
            self.menu.value = self._followed = stage
