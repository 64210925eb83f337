"""Queries of the kinds that people type, over prose, logs, tables and code."""

from isalab.studies.inputs.dice import Dice
from isalab.studies.inputs.text import Writer


def generate(dice: Dice, scale: int) -> str:
    writer = Writer(dice)
    queries = dice.shuffled(_queries(writer))[: 8 + scale]
    return "\n".join([*queries, "", *writer.mixture(3000 + 3000 * scale, 1500)]) + "\n"


def _queries(writer: Writer) -> list[str]:
    dice, name = writer.dice, writer.name
    queries = [
        ("-", name()),
        ("i", name().upper()),
        ("w", "|".join(name() for _ in range(4))),
        ("iw", f"{writer.word()} +{writer.word()}"),
        ("v", r"^\s*(?:\}|/\*|$)|[a-z]"),
        ("o", rf"\b{name()[:3]}\w*"),
        ("-", rf"(ERROR|WARN).* [45]0[0-9] \d{{{dice.between(2, 3)},}}ms$"),
        ("o", r"ERROR (\d{1,3}\.){3}\d{1,3}"),
        ("-", rf"({dice.between(199, 202)}\d)-(\d\d)-(\d\d)", r"\3/\2/\1"),
        ("-", rf"([{name()[:2]}][\w.]*)@([a-z]+)\.(?:org|com)", r"\1 at \2"),
        ("x", r"[0-9]+,[^,]*,[^,]*,\d{1,2}\.\d\d"),
        ("o", r"0x[[:xdigit:]]{2,8}\b"),
        ("o", r"/\*.*?\*/"),
        ("-", r'puts\("([^"]*)"\)', r'printf("%s", "\1")'),
        ("-", r"^static \w+ (\w+)\(", r"& /* \1 */"),
        ("-", r"^ +(if|while|for) \(.*\) \{$"),
        ("i", rf"\b[a-z]+{dice.pick(('tion', 'ment', 'able'))}[[:punct:]]"),
        ("o", rf"\. [[:upper:]][a-z]{{{dice.between(5, 8)},}}"),
        ("-", rf"(GET|PUT) /\S+\.({dice.pick(('png', 'css'))}|json) "),
        ("-", rf"[aeiou]{{2}}\B.{{{dice.between(2, 4)}}}ly\b"),
    ]
    return ["\t".join(query) for query in queries]
