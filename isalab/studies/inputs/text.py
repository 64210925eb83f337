"""Made-up text with the statistics of real text: prose, server logs, tables and source code."""

from collections.abc import Callable

from isalab.studies.inputs.dice import Dice

_COMMON = """the of and to a in is that it for as with was on be by at this from or an which not
but are one all their when there each more will than then some into only over after first between
cache memory value branch loop time machine program register address block table order number
result code line word point small large early later often never holds takes gives finds keeps"""
COMMON_WORDS = _COMMON.split()
_ONSETS = ("b", "c", "d", "f", "g", "l", "m", "n", "p", "r", "s", "t", "st", "tr", "ch", "pl", "")
_VOWELS = ("e", "a", "i", "o", "u", "ea", "ou")
_ENDINGS = ("", "s", "n", "t", "ed", "ing", "er", "ly", "tion", "ment", "able")
_LEVELS = ("INFO", "INFO", "DEBUG", "WARN", "ERROR")


class Writer:
    """Lines of several kinds, from one vocabulary."""

    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.rare_words = [self._coin() for _ in range(400)]
        self._seconds = dice.between(0, 80_000)
        self._depth = 0
        self.kinds: list[Callable[[], str]] = [self.prose, self.log, self.code, self.record]

    def _coin(self) -> str:
        dice = self.dice
        syllables = [dice.pick(_ONSETS) + dice.favour(_VOWELS) for _ in range(dice.between(2, 3))]
        return "".join(syllables) + dice.pick(_ENDINGS)

    def word(self) -> str:
        return self.dice.favour(COMMON_WORDS if self.dice.chance(0.7) else self.rare_words)

    def name(self) -> str:
        return self.dice.favour(self.rare_words)

    def prose(self) -> str:
        words = [self.word() for _ in range(self.dice.between(7, 14))]
        pause = self.dice.between(1, len(words) - 2)
        if self.dice.chance(0.6):
            words[pause] += "."
            words[pause + 1] = words[pause + 1].capitalize()
        elif self.dice.chance(0.6):
            words[pause] += ","
        return " ".join(words)

    def log(self) -> str:
        dice = self.dice
        self._seconds += dice.between(0, 9)
        minutes, seconds = divmod(self._seconds % 86_400, 60)
        return (
            f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02} {dice.favour(_LEVELS)} "
            f"192.0.2.{dice.between(1, 254)} {dice.favour(('GET', 'POST', 'PUT'))} "
            f"/{self.name()}/{self.name()}.{dice.favour(('html', 'png', 'css', 'json'))} "
            f"{dice.favour((200, 200, 304, 404, 500))} {dice.between(1, 900)}ms"
        )

    def record(self) -> str:
        dice = self.dice
        date = f"{dice.between(1995, 2025)}-{dice.between(1, 12):02}-{dice.between(1, 28):02}"
        price = f"{dice.between(0, 999)}.{dice.between(0, 99):02}"
        return f"{dice.between(1000, 9999)},{date},{self.name()}@example.org,{price}"

    def code(self) -> str:
        dice, indent = self.dice, "    " * self._depth
        a, b, c = self.name(), self.name(), self.name()
        if self._depth == 0:
            self._depth = 1
            return f"static int {a}(struct {b} *{c}) {{"
        if dice.chance(0.08 * self._depth + 0.05):
            self._depth -= 1
            return "    " * self._depth + "}"
        if self._depth < 4 and dice.chance(0.2):
            self._depth += 1
            heads = (f"if ({a} < {b})", f"while ({a}->{b})", f"for (i = 0; i < {a}; i++)")
            return f"{indent}{dice.pick(heads)} {{"
        statements = (
            f"{a} = {b}({c}, {dice.between(0, 64)});",
            f"{a}[i] += {b}->{c};",
            f"{a} &= 0x{dice.between(0, 65535):04x};",
            f"/* {self.word()} {self.word()} {b} */",
            f'puts("{self.word()} {c}");',
            f"return {a};",
            "break;",
        )
        return indent + dice.pick(statements)

    def mixture(self, size: int, longest_section: int) -> list[str]:
        """Lines of about `size` characters in all, in sections of one kind each."""
        lines: list[str] = []
        while size > 0:
            for kind in self.dice.shuffled(self.kinds):
                stop = max(0, size - self.dice.between(longest_section // 4, longest_section))
                while size > stop:
                    lines.append(kind())
                    size -= len(lines[-1]) + 1
        return lines
