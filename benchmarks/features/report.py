"""The rows as a table and as CSV, the worst gap first."""

import csv

COLUMNS = "gap", "interface", "feature", "input", "cold", "warm", "target", "unit", "MB", "note"
LEFT = "interface", "feature", "input", "unit", "note"


def _number(value):
    if value is None:
        return ""
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}" if value >= 0.1 else f"{value:.3f}"


def _records(rows):
    for row in sorted(rows, key=lambda row: -row.gap):
        case = row.case
        figures = map(_number, (row.cold, row.warm, case.target))
        values = f"{row.gap:.2f}", case.interface, case.name, case.label, *figures, case.unit
        record = dict(zip(COLUMNS, (*values, str(row.megabytes or ""), row.note), strict=True))
        yield record | {"judged": row.judged, "bound": "least" if case.is_floor else "most"}


def line(row):
    [record] = _records([row])
    figures = (f"{name} {record[name]}" for name in ("gap", "cold", "warm", "MB") if record[name])
    return f"{row.case}: {', '.join(figures)} {row.note}".rstrip()


def table(rows):
    lines = [dict(zip(COLUMNS, COLUMNS, strict=True))]
    for record in _records(rows):
        for name in "cold", "warm":
            record[name] += "*" if record[name] and name == record["judged"] else " "
        record["target"] = ("≥" if record["bound"] == "least" else "") + record["target"]
        lines.append(record)
    widths = {name: max(len(line[name]) for line in lines) for name in COLUMNS}
    forms = [f"{{{name}:{'<' if name in LEFT else '>'}{widths[name]}}}" for name in COLUMNS]
    return "\n".join("  ".join(forms).format(**line).rstrip() for line in lines)


def write_csv(rows, path):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [*COLUMNS, "judged", "bound"])
        writer.writeheader()
        writer.writerows(_records(rows))
