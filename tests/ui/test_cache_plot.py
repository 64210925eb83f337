"""The plot widget in a browser with no network."""

from playwright.sync_api import expect

CELL = """
import ipywidgets
from isalab.ui.plot import Plot, new_figure

taps = ipywidgets.Label()
def plot(name):
    figure = new_figure(100, "x", "y", name=name, x_range=(0, 10), y_range=(0, 10))
    figure.scatter([5], [5])
    widget = Plot(lambda name, x, y: setattr(taps, "value", f"tapped {name}"))
    widget.show(figure)
    return widget
ipywidgets.VBox([plot("first"), plot("second"), taps])
"""


def test_plots_draw_offline_survive_a_reload_and_are_not_saved(lab):
    lab.run(CELL)
    plots = lab.page.locator(".isalab-plot[data-drawn]")
    for name, plot in [("first", plots.first), ("second", plots.last)]:
        expect(plots).to_have_count(2)
        plot.click()
        expect(lab.page.get_by_text(f"tapped {name}", exact=True)).to_be_visible()
        lab.reload()
    expect(plots).to_have_count(2)
    assert max(f.stat().st_size for f in (lab.folder / "notebooks").glob("test-*.ipynb")) < 20_000
