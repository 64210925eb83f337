"""Syntax colour. Each grammar is one regular expression whose named groups are CSS classes.

The browser applies them, so that colour keeps up with typing; they are in JavaScript's dialect.
"""

from isalab.compiler.compilation import is_assembly


def _grammar(**kinds: str) -> str:
    return "|".join(f"(?<{kind}>{pattern})" for kind, pattern in kinds.items())


def _words(words: str) -> str:
    return rf"\b(?:{'|'.join(words.split())})\b"


_STRING = r""""(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'"""
_NUMBER = r"\b\d[\w.]*"
_C_COMMENT = r"//.*|/\*[^]*?(?:\*/|(?![^]))"
_TYPES = "void char short int long float double signed unsigned _Bool bool struct union enum"

TITLES = {"gimple": "GIMPLE", "rtl": "RTL", "assembly": "Assembly"}
GRAMMARS = {
    "c": _grammar(
        comment=_C_COMMENT,
        string=_STRING + r"|(?<=#include\s*)<.*>",
        keyword=r"^[ \t]*#[ \t]*\w+|"
        + _words(
            "break case const continue default do else extern for goto if inline register "
            "restrict return sizeof static switch typedef volatile while"
        ),
        type=_words(_TYPES + r" size_t u?int\d+_t FILE"),
        literal=_NUMBER,
    ),
    "gimple": _grammar(
        comment=r"(?<=; )\[.*",
        string=_STRING,
        label=r"<bb \d+>",
        keyword=_words(r"if else goto return switch case default static const PHI MEM \w+_EXPR"),
        type=_words(_TYPES + " ptr slot u(?:char|short|int|long)"),
        literal=_NUMBER,
    ),
    "rtl": _grammar(
        comment=";;.*",
        aside=r"\{.*\}$",
        keyword=r"(?<=\()(?:set|cond_exec|call|return|parallel)\b",
        atom=r"\((?:reg|const_int|symbol_ref|high|low|frame_offset)\b[^()]*\)+",  # never wrapped
        label=r"^\.L[\w.]+:",
        type=r"(?<=\()[a-z_][\w:]*",
    ),
    "assembly": _grammar(
        comment=r"#.*|!\w+|^\s+\..*",
        label=r"^[\w.$]+:|\.L[\w.]+",
        keyword=r"^\s+[a-z][\w./]*",
        type=r"\$\w+",
        literal=_NUMBER,
    ),
}


def grammar_of(file_name: str) -> str:
    return GRAMMARS["assembly" if is_assembly(file_name) else "c"]
