"""Several operations in C that are one instruction from release 2 on.

The selector finds a row only in the very form of its meaning, and C can say these in many ways.
Each function here emits the instruction and tells whether it did.
"""

from isalab.isa.expr import Expr, Op, Reg, op
from isalab.rtl.select import Selector
from isalab.rtl.spans import span_of, within


def _inside(select: Selector, expr: Expr) -> Expr:
    """What a value is computed as, apart from being cut to 32 bits."""
    seen = select.see(expr)
    return select.see(seen.args[0]) if isinstance(seen, Op) and seen.code == "sext32" else seen


def rotate(select: Selector, dest: Reg, a: Expr, b: Expr) -> bool:
    """`x << n | x >> 32 - n`, or its mirror image, as a rotate by the count of the right shift."""

    def inside(expr: Expr) -> Expr:
        seen = select.see(expr)
        return seen.args[0] if isinstance(seen, Op) and seen.code == "sext32" else seen

    for one, other in (a, b), (b, a):
        match inside(one), inside(other):
            case Op("ashift", (value, left)), Op("lshiftrt", (shifted, right)):
                is_word = shifted == op("zext32", value) and select.see(one) != inside(one)
                is_long = shifted is value and select.see(one) == inside(one)
                width = 32 if is_word else 64
                pairs = (
                    (inside(left), op("minus", width, right)),
                    (inside(right), op("minus", width, left)),
                )
                if (is_word or is_long) and any(count == rest for count, rest in pairs):
                    select.named("rotrv" if is_word else "drotrv", dest, value, right)
                    return True
    return False


def _field_of(mask: int) -> tuple[int, int] | None:
    """The position and size of a mask's one run of ones."""
    mask &= (1 << 64) - 1
    position = (mask & -mask).bit_length() - 1
    return (position, mask.bit_count()) if mask and mask + (mask & -mask) & mask == 0 else None


def extract(select: Selector, dest: Reg, value: Expr, mask: int) -> bool:
    """`x >> n & mask`, and a mask too long for `andi`."""
    field = _field_of(mask)
    if not field or field[0] or mask < 0:
        return False
    position, size = field
    match select.see(value):
        case Op("lshiftrt" | "ashiftrt", (shifted, int(count))) if 0 < count <= 64 - size:
            value, position = shifted, count
        case _ if size <= 16:
            return False
    name = "dextu" if position >= 32 else "dextm" if size > 32 else "dext"
    if position + size <= 32 > size and select.is_word(value):
        name = "ext"
    select.named(name, dest, value, position, size)
    return True


def _placed(select: Selector, expr: Expr, position: int, size: int) -> Expr | None:
    """The value whose low bits this expression puts in a field, with zeros all round."""
    low = (1 << size) - 1
    match select.see(expr):
        case Op("and", (shifted, int(mask))) if mask == low << position:
            expr, is_masked = shifted, True
        case _:
            is_masked = False
    if position:
        # A 32-bit shift that reaches bit 31 spreads it over the high half.
        match _inside(select, expr) if position + size < 32 + is_masked else select.see(expr):
            case Op("ashift", (value, int(count))) if count == position:
                expr = value
            case _:
                return None
    match select.see(expr):
        case Op("and", (value, int(mask))) if mask == low:
            return value
    return expr if is_masked or within(span_of(expr, select.spans), (0, low)) else None


def insert(select: Selector, dest: Reg, a: Expr, b: Expr) -> bool:
    """`x & ~field | y << position`, as in the assignment of a bit-field."""
    for one, other in (a, b), (b, a):
        match select.see(one):
            case Op("and", (kept, int(mask))) if field := _field_of(~mask):
                position, size = field
                if size == 64 or (value := _placed(select, other, position, size)) is None:
                    continue
                name = "dinsu" if position >= 32 else "dinsm" if position + size > 32 else "dins"
                if position + size < 32 and select.is_word(kept) and select.is_word(value):
                    name = "ins"
                value = select.reg(value)
                select.start_with(dest, kept)
                select.named(name, dest, value, position, size)
                return True
    return False


def high_half(select: Selector, dest: Reg, bits: Expr) -> bool:
    """The top 32 bits of a double, straight from its register."""
    double = select.see(bits)
    if not isinstance(double, Reg) or double.bank != "float":
        return False
    select.named("mfhc1", dest, double)
    return True


def join_halves(select: Selector, dest: Reg, bits: Expr) -> bool:
    """A double from `high << 32 | low`, with no need to put the two together first."""
    joined = select.see(bits)
    halves = joined.args if isinstance(joined, Op) and joined.code == "ior" else ()
    for one, other in (halves, halves[::-1]) if halves else ():
        match select.see(one), select.see(other):
            case Op("ashift", (high, 32)), Op("zext32", (low,)) | Op("and", (low, 0xFFFFFFFF)):
                match select.see(high):
                    case Op("zext32", (word,)):
                        high = word
                high = select.reg(high)
                if isinstance(double := select.see(low), Reg) and double.bank == "float":
                    select.start_with(dest, double)
                else:
                    select.named("mtc1", low, dest)
                select.named("mthc1", high, dest)
                return True
    return False
