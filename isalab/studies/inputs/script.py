"""Everyday chores for the interpreter, each on seeded data.

chores.script holds their code. The function of the same name here makes up a chore's arguments, and
works out in Python the answer that the script must reach.
"""

import base64
import csv
import io
import json
import math
import re
import textwrap
import zlib
from collections import Counter
from datetime import date, timedelta
from fractions import Fraction
from itertools import pairwise, product
from pathlib import Path

from isalab.studies.inputs.dice import Dice
from isalab.studies.inputs.text import Writer

Chore = tuple[list[object], object]  # the arguments and the answer


def generate(dice: Dice, scale: int) -> str:
    sections = (
        Path(__file__).with_name("chores.script").read_text(encoding="utf-8").split("## ")[1:]
    )
    code = dict(section.split("\n", 1) for section in sections)
    writer, out = Writer(dice), []
    chores = dice.shuffled(_CHORES)
    for turn in range(3 * scale):
        chore = chores[turn % len(chores)]
        name, (arguments, answer) = chore.__name__[1:], chore(writer)
        call = f"{name}({', '.join(map(_literal, arguments))})"
        out += [code.pop(name, ""), f"expect({call},\n    {_literal(answer)});\n"]
    return "".join(out)


def _literal(value: object) -> str:
    if isinstance(value, str):
        return json.dumps(value).replace("{", "\\{")
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return str(value)


def _words(writer: Writer) -> Chore:
    text = " ".join(writer.prose() for _ in range(writer.dice.between(10, 16)))
    counts = Counter(word.strip(".,") for word in text.lower().split())
    ranked = sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
    plurals = sum(len(word) > 6 and word.endswith("s") for word in counts)
    return [text], [ranked[:5], len(textwrap.wrap(text, 40)), text.count("the"), plurals]


def _logs(writer: Writer) -> Chore:
    lines = [writer.log() for _ in range(writer.dice.between(8, 14))]
    slowest: dict[str, int] = {}
    failed, kinds = 0, []
    for _, level, _, _, path, status, time in map(str.split, lines):
        slowest[level] = max(slowest.get(level, 0), int(time[:-2]))
        failed += int(status) >= 400 or level == "ERROR"
        kinds.append(path.rpartition(".")[2])
    return ["\n".join(lines)], [slowest, failed, sorted(set(kinds)), kinds.count("png")]


def _accounts(writer: Writer) -> Chore:
    rows = [writer.record().split(",") for _ in range(writer.dice.between(14, 22))]
    totals: Counter[str] = Counter()
    for row in rows:
        totals[row[1][:4]] += int(row[3].replace(".", ""))
        if writer.dice.chance(0.3):
            row[2] = f'"{writer.name()}, {writer.name()}" <{row[2]}>'
    due = date.fromisoformat(max(row[1] for row in rows)) + timedelta(30)
    while due.weekday() > 4:
        due += timedelta(1)
    csv.writer(table := io.StringIO(), lineterminator="\n").writerows(rows)
    return [table.getvalue()], [totals, str(due)]


def _documents(writer: Writer) -> Chore:
    dice, records, leaves = writer.dice, [], 0
    for _ in range(dice.between(4, 7)):
        tags = [writer.word() for _ in range(dice.between(0, 4))]
        size = {"width": dice.between(1, 9999) / 100, "depth": dice.between(-50, 50)}
        sold = dice.pick((True, False, None))
        records.append({"name": writer.name(), "tags": tags, "size": size, "sold": sold})
        leaves += len(tags) + 5
    noted = [{**record, "notes": f'"{writer.word()}"\n\u00a3{writer.word()}'} for record in records]
    return [json.dumps(noted)], [leaves, json.dumps(records, separators=(",", ":"))]


def _numbers(writer: Writer) -> Chore:
    dice = writer.dice
    message = math.prod(dice.between(1 << 20, 1 << 28) for _ in range(3))
    sent = pow(message, 65537, (2**61 - 1) * (2**31 - 1))
    return [dice.between(50, 90), message], ["314159265358979323846264338327", sent]


def _fractions(writer: Writer) -> Chore:
    """The equations are made from their solution. A heavy diagonal spares the script pivoting."""
    dice, size, numbers = writer.dice, 4, []
    solution = [Fraction(dice.between(-40, 40), dice.between(1, 9)) for _ in range(size)]
    for i in range(size):
        row = [dice.between(-9, 9) + 50 * (i == j) for j in range(size)]
        total = Fraction(sum(a * x for a, x in zip(row, solution, strict=True)))
        numbers += [*(a * total.denominator for a in row), total.numerator]
    return [numbers, size], [str(x) for x in solution]


def _routes(writer: Writer) -> Chore:
    dice = writer.dice
    places = list(product(range(dice.between(4, 6)), range(width := dice.between(5, 7))))
    tolls = {place: dice.between(1, 9) for place in places}
    costs = dict.fromkeys(places, 999) | {(0, 0): 0}
    for _, (row, column) in product(places, places[1:]):
        around = (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)
        costs[row, column] = min(costs.get(place, 999) for place in around) + tolls[row, column]
    rows = textwrap.wrap("".join(map(str, tolls.values())), width)
    return [rows], [sum(costs.values()), max(costs.values())]


def _algebra(writer: Writer) -> Chore:
    dice = writer.dice

    def formula(depth: int) -> str:
        if not depth:
            return dice.pick(("x", str(dice.between(1, 5))))
        inner = f"({formula(depth - 1)} {dice.pick('+-*')} {formula(depth - 1)})"
        return dice.pick(("", "", "sin", "cos")) + inner

    text = formula(4)
    return [text, dice.between(1, 150) / 100], len(re.findall(r"\w+|[-+*]", text))


def _bank(writer: Writer) -> Chore:
    dice = writer.dice
    *owners, stranger = list(dict.fromkeys(dice.shuffled(writer.rare_words)))[:6]
    requests = [(dice.pick([*owners, stranger]), dice.between(-400, 300)) for _ in range(50)]
    balances, refused = dict.fromkeys(owners, 0), 0
    for owner, amount in requests:
        if owner != stranger:
            has_credit = owners.index(owner) % 2
            after = balances[owner] + amount - (has_credit and amount < 0)
            if after < -500 * has_credit:
                refused += 1
            else:
                balances[owner] = after
    unknown = sum(owner == stranger for owner, _ in requests)
    return [owners, requests], [list(balances.values()), refused, unknown]


def _survey(writer: Writer) -> Chore:
    dice = writer.dice
    places = [(dice.between(-800, 800) / 10, dice.between(-1800, 1800) / 10) for _ in range(12)]
    angles = [(math.radians(north), math.radians(east)) for north, east in places]
    points = [
        (math.cos(a) * math.cos(b), math.cos(a) * math.sin(b), math.sin(a)) for a, b in angles
    ]
    length = sum(2 * 6371 * math.asin(math.dist(*leg) / 2) for leg in pairwise(points))
    return [places, dice.between(1, 10**9)], math.ceil(length)


def _ciphers(writer: Writer) -> Chore:
    text = " ".join(writer.prose() for _ in range(3))
    encoded = base64.b64encode(text.replace(" ", "_").encode()).decode()
    return [text, writer.dice.between(1, 10**9)], [zlib.crc32(text[:40].encode()), encoded]


def _streams(writer: Writer) -> Chore:
    count = writer.dice.between(20, 32)
    primes = [n for n in range(2, 200) if all(n % d for d in range(2, n))][:count]
    fibonacci, following = 0, 1
    for _ in range(100 + count):
        fibonacci, following = following, fibonacci + following
    return [count], [primes[-1], sum(b - a == 2 for a, b in pairwise(primes)), fibonacci]


_CHORES = (
    *(_words, _logs, _accounts, _documents, _numbers, _fractions),
    *(_routes, _algebra, _bank, _survey, _ciphers, _streams),
)
