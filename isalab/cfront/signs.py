"""C's binary operators, as `#if`, the parser and the checker all know them."""

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS, 1) for op in ops.split()}

# The GIMPLE operation that each stands for. `&&` and `||` have none, as they are branches.
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
INTEGER_ONLY = {"%": "rem", "&": "and", "|": "or", "^": "xor", "<<": "shl", ">>": "shr"}
OPERATIONS = {"+": "add", "-": "sub", "*": "mul", "/": "div"} | INTEGER_ONLY | COMPARISONS
