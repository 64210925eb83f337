"""The Layout tab: the folding view, on the present run and the one before it."""

from isalab.ui.explorer.trial import Trial, describe_earlier
from isalab.ui.folding import FoldingView


class LayoutView(FoldingView):
    def show(self, trial: Trial) -> None:
        earlier = trial.earlier if trial.is_complete else None
        was = f"was ({describe_earlier(earlier.setup, trial.setup)})" if earlier else ""
        self.compare(earlier.result if earlier else None, trial.result, (was, "now"))
