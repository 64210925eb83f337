"""One reference, as HTML: its address split into fields, and the sets around the one it goes to."""

from html import escape

from isalab.cache.model import HIT, OUTCOMES
from isalab.cache.stepper import Step
from isalab.cache.trace import KINDS
from isalab.presentation.glossary import term
from isalab.presentation.words import counted
from isalab.ui.caches.charts import MISS_HELP
from isalab.ui.caches.report import Report
from isalab.ui.runs import line_at, line_label

SETS_SHOWN = WAYS_SHOWN = 8
FIELDS = {"tag": term("tag"), "set": term("set"), "offset": term("block offset", "offset")}


def step_html(report: Report, step: Step) -> str:
    line = line_label(report.result, line_at(report.result, step.pc))
    owner = report.regions.name_of(step.address)
    return (
        f'<div class="isalab-step"><div><p><code>{escape(line)}</code></p>'
        f"<p>A {KINDS[step.kind]} at <code>{step.address:#x}</code>, in <b>{escape(owner)}</b>:</p>"
        f"{split_html(report, step.address)}<p>{verdict_html(report, step)}</p></div>"
        f"{sets_html(report, step)}</div>"
    )


def split_html(report: Report, address: int) -> str:
    config = report.config
    split = config.split(address)
    widths = (max(1, split.tag.bit_length()), config.set_bits, config.offset_bits)
    names = bits = values = ""
    for (name, heading), value, width in zip(FIELDS.items(), split, widths, strict=True):
        if width:  # a fully associative cache has no set field
            shade = ' class="isalab-step-set"' if name == "set" else ""
            size = "" if name == "tag" else f", {counted(width, 'bit')}"
            names += f"<th>{heading}{size}</th>"
            bits += f"<td{shade}><code>{value:0{width}b}</code></td>"
            values += f"<td><code>{hex(value) if name == 'tag' else value}</code></td>"
    rows = f'<tr>{names}</tr><tr class="isalab-step-bits">{bits}</tr><tr>{values}</tr>'
    return f'<table class="isalab-step-split">{rows}</table>'


def verdict_html(report: Report, step: Step) -> str:
    index, way = divmod(step.slot, report.config.ways)
    if step.outcome == HIT:
        return f'<b class="isalab-good">{term("Hit")}</b>: way {way} of set {index} has this tag.'
    kind = OUTCOMES[step.outcome]
    text = f'<b class="isalab-bad">{kind.capitalize()} miss</b>: {MISS_HELP[kind]}.'
    if step.evictor != -1:
        evictor = escape(report.regions.name_of(step.evictor))
        text += f" The block was {term('evicted')} by <b>{evictor}</b>."
    if step.before.numbers[step.slot] < 0:
        return f"{text} It fills way {way} of set {index}, which was free."
    leaving = report.regions.name_of(int(step.before.addresses[step.slot]))
    return f"{text} It replaces a block of <b>{escape(leaving)}</b> in way {way} of set {index}."


def sets_html(report: Report, step: Step) -> str:
    config = report.config
    current, way = divmod(step.slot, config.ways)
    ways = page_of(way, config.ways, WAYS_SHOWN)
    rows = "<tr><th></th>" + "".join(f"<th>way {way}</th>" for way in ways) + "</tr>"
    for index in page_of(current, config.sets, SETS_SHOWN):
        cells = "".join(slot_html(report, step, index * config.ways + way) for way in ways)
        shade = ' class="isalab-step-set"' if index == current else ""
        rows += f"<tr{shade}><th>set {index}</th>{cells}</tr>"
    return f'<table class="isalab-step-sets">{rows}</table>'


def page_of(number: int, count: int, length: int) -> range:
    """The page that holds a number. Whole pages keep the table still while a loop walks it."""
    first = number - number % length
    return range(first, min(first + length, count))


def slot_html(report: Report, step: Step, slot: int) -> str:
    """A slot as the reference leaves it."""
    used, address, mark = step.before.numbers[slot], int(step.before.addresses[slot]), ""
    if slot == step.slot:
        used, address = step.number, step.address
        mark = "isalab-step-hit" if step.outcome == HIT else "isalab-step-miss"
    if used < 0:
        return '<td class="isalab-faint">free</td>'
    tag, offset = report.config.split(address)[::2]
    owner = escape(report.regions.name_of(address))
    title = f"{owner}: the block at {address - offset:#x}, last used by reference {used:,}"
    return f'<td class="{mark}" title="{title}"><code>{tag:#x}</code> {owner}</td>'
