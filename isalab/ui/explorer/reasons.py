"""Why the compiler did what it did: the passes' remarks, and the steps of the address check."""

from pathlib import PurePath

import ipywidgets

from isalab.diagnostics import Origin
from isalab.presentation.glossary import meaning, term
from isalab.presentation.words import shorten
from isalab.remarks import Remark
from isalab.ui.controls import offer
from isalab.ui.explorer.trial import Build
from isalab.ui.markup import explained, faint, prose, table, text
from isalab.ui.panes.sheet import Sheet
from isalab.ui.selection import Selection

MAX_LISTED = 400
MAX_EXPLAINED = 4
ADDRESS_PASS = "address"
EVERY_PASS = "all"
EMITTED = "emitted: "
VERDICTS = {
    "accepted": "A load or store, or an instruction before it, can use this as it stands",
    "split": "The machine cannot do this in one step, so its parts are computed first",
    "matched": "One instruction computes all of this",
}


def _listed(remarks: list[Remark], selection: Selection) -> list[Remark]:
    """In the order of the source; of very many, those from a little before the selected line."""
    remarks = sorted(dict.fromkeys(remarks), key=lambda remark: remark.origin[:2])
    at = next((i for i, remark in enumerate(remarks) if selection.covers(remark.origin)), 0)
    start = max(0, min(at - MAX_LISTED // 4, len(remarks) - MAX_LISTED))
    return remarks[start : start + MAX_LISTED]


def _place(origin: Origin, build: Build) -> str:
    is_only_file = [*build.setup.files] == [origin.file]
    return text(origin._replace(file="" if is_only_file else PurePath(origin.file).name))


def _cut_short(remarks: list[Remark]) -> str:
    words = f"Showing {MAX_LISTED} of {len(remarks):,}. Select a line to see those near it."
    return faint(words) if len(remarks) > MAX_LISTED else ""


class RemarksView(ipywidgets.VBox):  # type: ignore[misc]
    """What each pass did or declined to do, line by line."""

    def __init__(self, selection: Selection) -> None:
        self.sheet = Sheet(selection)
        self.which = ipywidgets.Dropdown(description="Pass", options=[EVERY_PASS])
        self.only_missed = ipywidgets.Checkbox(description="only what was not done", indent=False)
        row = ipywidgets.HBox([self.which, self.only_missed]).add_class("isalab-controls")
        super().__init__([row, self.sheet])
        self.add_class("isalab-remarks")
        self._build: Build | None = None
        selection.observe(self._draw, "origin")
        for control in self.which, self.only_missed:
            control.observe(self._draw, "value")

    def show(self, build: Build) -> None:
        self._build, chosen = build, self.which.value
        passes = {remark.pass_name for remark in build.code.remarks} - {ADDRESS_PASS}
        offer(self.which, [EVERY_PASS, *sorted({*passes, chosen} - {EVERY_PASS})], chosen)
        self._draw()

    def _draw(self, _change: object = None) -> None:
        if not (build := self._build):
            return
        remarks = [
            r
            for r in build.code.remarks
            if r.pass_name != ADDRESS_PASS
            and self.which.value in (EVERY_PASS, r.pass_name)
            and (r.kind == "missed" or not self.only_missed.value)
        ]
        listed = _listed(remarks, self.sheet.selection)
        outcomes = {
            "applied": f'<span class="isalab-good" title="{meaning("applied")}">done</span>',
            "missed": f'<span class="isalab-bad" title="{meaning("missed")}">not done</span>',
        }
        rows = [
            [_place(r.origin, build), text(r.pass_name), outcomes[r.kind], prose(r.message)]
            for r in listed
        ]
        headings = ["Line", term("Pass"), "", term("Remark")]
        html = table(headings, rows, pickable=True) + _cut_short(remarks)
        nothing = faint("There are no such remarks. At -O0 few passes run.")
        self.sheet.write(html if rows else nothing, [remark.origin for remark in listed])


class AddressView(ipywidgets.HBox):  # type: ignore[misc]
    """Each load and store: its address, how the check took that apart, and the insns it made."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.accesses = Sheet(selection).add_class("isalab-accesses")
        self.check = Sheet(selection).add_class("isalab-check")
        super().__init__([self.accesses, self.check])
        self._build: Build | None = None
        selection.observe(lambda _: self.show(self._build) if self._build else None, "origin")

    def show(self, build: Build) -> None:
        self._build = build
        remarks = [r for r in build.code.remarks if r.pass_name == ADDRESS_PASS and r.steps]
        listed = _listed(remarks, self.selection)
        origins = sorted({r.origin for r in listed})  # passes may have copied an access
        rows = [[_place(at, build), f"<code>{_around(at, build)}</code>"] for at in origins]
        html = table(["Line", "Access"], rows, pickable=True) + _cut_short(remarks)
        self.accesses.write(html if rows else "", origins)
        exact = [r for r in listed if self.selection.is_exactly(r.origin)]
        related = [r for r in listed if self.selection.covers(r.origin)]
        longest = sorted(listed, key=lambda remark: -len(remark.steps))[:1]
        shown = (exact or related or longest)[:MAX_EXPLAINED]
        nothing = faint("No load or store here multiplies an index, as a[i * i] would.")
        self.check.write("".join(_explanation(remark, build) for remark in shown) or nothing)


def _around(origin: Origin, build: Build) -> str:
    """The C near an access, with the access's own place in bold."""
    file, line, column = origin
    lines = build.code.sources.get(file, "").split("\n", line)
    source = lines[line - 1] if 0 < line <= len(lines) else ""
    at = max(column - 1, 0)
    before, after = source[:at].lstrip(), source[at + 1 :].rstrip()
    before = before if len(before) <= 12 else "\u2026" + before[-11:]
    return f"{text(before)}<mark>{text(source[at : at + 1])}</mark>{text(shorten(after, 16))}"


def _explanation(remark: Remark, build: Build) -> str:
    checks, insns = [], []
    for depth, subject, verdict in remark.steps:
        code = f'<code style="padding-left:{2 * depth}ch">{text(subject)}</code>'
        if verdict.startswith(EMITTED):
            assembly = f"<code><b>{text(verdict.removeprefix(EMITTED))}</b></code>"
            insns.append(f"<tr><td><code>{text(subject)}</code><td>{assembly}")
        else:
            checks.append(f"<tr><td>{code}<td>{_verdict(verdict)}")
    results = f"<tr><th>Resulting {term('insns')}<th>In {term('assembly')}"
    return (
        f"<p><b>Line {_place(remark.origin, build)}, in {text(remark.function)}:</b> "
        f"{text(remark.message)}</p>"
        '<table class="isalab-table"><tr><th>The address, then its parts'
        f"<th>Verdict of the {term('legitimacy check', 'check')}"
        f"{''.join(checks)}{results * bool(insns)}"
        f"{''.join(insns)}</table>"
    )


def _verdict(verdict: str) -> str:
    for word, sentence in VERDICTS.items():
        if verdict.startswith(word):
            chip = f'<span class="isalab-chip isalab-{word}">{explained(word, sentence)}</span>'
            return chip + text(verdict.removeprefix(word))
    return text(verdict)
