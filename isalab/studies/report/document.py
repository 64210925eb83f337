"""A finished report, and the files that it is written as."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from isalab.diagnostics import InputError
from isalab.studies.report import folder, page, text
from isalab.studies.report.claims import Paper
from isalab.studies.report.drawing import draw
from isalab.studies.report.parts import Chart, Table


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    paper: Paper
    scope: str  # what was run, in a sentence
    findings: list[str]
    parts: dict[str, Table | Chart]
    runs: pd.DataFrame  # every run that the figures come from
    failures: dict[str, str]  # the programs that were left out, and why
    recipe: dict[str, Any]  # the manifest, but for the hashes of the files

    def __getitem__(self, name: str) -> Table | Chart:
        if name not in self.parts:
            raise InputError(f"error: the report has {', '.join(self.parts)}, and no '{name}'")
        return self.parts[name]

    @property
    def claims(self) -> pd.DataFrame:
        return self["claims"].data

    def tables(self) -> Iterator[tuple[str, bytes]]:
        """The CSV files, a chart's data among them. A repeated run gives the same bytes."""
        for name, data in [*((n, it.data) for n, it in self.parts.items()), ("runs", self.runs)]:
            yield f"{name}.csv", text.as_csv(data).encode()

    def files(self) -> Iterator[tuple[str, bytes]]:
        yield from self.tables()
        for name, part in self.parts.items():
            if isinstance(part, Table):
                yield f"{name}.tex", text.as_latex(part).encode()
            else:
                yield f"{name}.pdf", draw(part).pdf
                yield f"{name}.svg", draw(part).svg
        yield folder.PAGE, page.as_html(self).encode()

    def write(self, out: str | os.PathLike[str]) -> None:
        folder.publish(Path(out), dict(self.files()), self.recipe)

    def __repr__(self) -> str:
        lines = [self.paper.title, self.scope, "", *(f"- {each}" for each in self.findings), ""]
        for row in self.claims.to_dict("records"):
            case = "" if text.is_missing(row.get("case")) else f" ({row['case']})"
            lines.append(f"{row['verdict']:15} {row['claim']}{case}")
            if row["verdict"] != "not measured":
                ours = "ours {ours:z.2f} ({low:z.2f} to {high:z.2f})".format_map(row)
                lines.append(f"{'':15} paper {row['paper']}, {ours}; survives: {row['survives']}")
        return "\n".join(map(text.plain, lines))

    def _repr_html_(self) -> str:
        return page.fragment("summary", self)
