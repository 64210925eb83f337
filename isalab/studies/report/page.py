"""A report as one HTML page that needs no network, and its parts for a notebook."""

from base64 import b64encode
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from isalab.studies.report import text
from isalab.studies.report.claims import RULE
from isalab.studies.report.drawing import draw
from isalab.studies.report.parts import Chart

if TYPE_CHECKING:
    from isalab.studies.report.document import Report


def _inline_svg(chart: Chart) -> Markup:
    """Matplotlib has escaped the text in it."""
    svg = draw(chart).svg.decode()
    return Markup(svg[svg.index("<svg") :])


def _themed_svg(chart: Chart) -> str:
    """An image learns the notebook's theme through `prefers-color-scheme`."""
    style = _TEMPLATES.get_template("dark-chart.css").render()
    return draw(chart).svg.decode().replace("</svg>", f"<style>{style}</style></svg>")


def _data_url(content: str | bytes, kind: str) -> str:
    data = content.encode() if isinstance(content, str) else content
    return f"data:{kind};base64,{b64encode(data).decode()}"


_TEMPLATES = Environment(
    loader=PackageLoader("isalab.studies.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(text=text, draw=draw, svg=_inline_svg, data_url=_data_url, rule=RULE)
_TEMPLATES.globals.update(themed_svg=_themed_svg)
_TEMPLATES.tests["chart"] = lambda part: isinstance(part, Chart)


def as_html(report: "Report") -> str:
    return _TEMPLATES.get_template("page.html").render(report=report)


def fragment(macro: str, subject: Any) -> str:
    """One macro of parts.html. JupyterLab must not take a $ in it for mathematics."""
    html = getattr(_TEMPLATES.get_template("parts.html").module, macro)(subject)
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
