"""Declares variables, functions and typedefs, merging all that is said about one name."""

from pycparser import c_ast

from isalab.cfront import limits, types
from isalab.cfront.check import asm, expressions, initialisers, tags, typenames
from isalab.cfront.check.constants import size_of
from isalab.cfront.check.context import Context, link_name
from isalab.cfront.errors import fail, note, refuse
from isalab.cfront.parse.syntax import Attributes, Declaration, Declarator, Node, Specifiers
from isalab.cfront.tree import Allocate, Initialise, Stmt, Symbol
from isalab.cfront.types import Array, CType, Function, Void


def static_assert(cx: Context, node: Node) -> None:
    if not expressions.integer_constant(cx, node.cond, "the condition of a static assertion"):
        reason = f": {' '.join(node.message.pieces)}" if node.message else ""
        fail(node.coord, f"static assertion failed{reason}")


def declare(cx: Context, declaration: Declaration) -> list[Stmt]:
    """Declare the names, and return what must run when control reaches the declaration."""
    specifiers = declaration.specifiers
    if not declaration.declarators:
        _declare_tag(cx, specifiers)
        return []
    base = _inferred(cx, declaration) or typenames.base_type(cx, specifiers)
    stmts: list[Stmt] = []
    for declarator in declaration.declarators:
        type = typenames.declared_type(cx, base, declarator)
        stmts += cx.take_lengths()
        stmts += _declare_one(cx, specifiers, declarator, type)
    return stmts


def _declare_tag(cx: Context, specifiers: Specifiers) -> None:
    node = specifiers.types[0] if len(specifiers.types) == 1 else None
    if isinstance(node, c_ast.Struct | c_ast.Union) and node.decls is None:
        tags.tag(cx, node, declares=True)  # `struct s;` hides any outer one
    elif specifiers.types:
        typenames.base_type(cx, specifiers)
    if not isinstance(node, c_ast.Struct | c_ast.Union | c_ast.Enum):
        cx.warnings.add(specifiers.coord, "this declares nothing")


def _inferred(cx: Context, declaration: Declaration) -> CType | None:
    """The type that GNU's `__auto_type` stands for, if the declaration has that."""
    specifiers, (first, *others) = declaration.specifiers, declaration.declarators
    if [getattr(node, "names", None) for node in specifiers.types] != [["__auto_type"]]:
        return None
    if others or first.steps or isinstance(first.initialiser, c_ast.InitList | None):
        fail(first.coord, "'__auto_type' needs one plain name and a value for it")
    first.initialiser = value = expressions.value(cx, first.initialiser)
    return value.type.plain.qualified(specifiers.qualifiers)


def storage_class(cx: Context, specifiers: Specifiers) -> str:
    if len(specifiers.storage) > 1:
        first, second = specifiers.storage[:2]
        fail(specifiers.coord, f"a declaration cannot be both '{first}' and '{second}'")
    storage = specifiers.storage[0] if specifiers.storage else ""
    if storage in ("auto", "register") and cx.at_file_scope:
        fail(specifiers.coord, f"'{storage}' is only for the variables of a function")
    return storage


def _declare_one(
    cx: Context, specifiers: Specifiers, declarator: Declarator, type: CType
) -> list[Stmt]:
    storage = storage_class(cx, specifiers)
    attributes = specifiers.attributes + declarator.attributes
    name, origin, initialiser = declarator.name, declarator.coord, declarator.initialiser
    if declarator.asm_name and (storage != "register" or isinstance(type, Function)):
        refuse(declarator.asm_name.coord, "an 'asm' name for a symbol")
    if initialiser is not None and (storage == "typedef" or isinstance(type, Function)):
        fail(origin, f"'{name}' is not a variable, so it cannot be initialised")
    if "_Alignas" in dict(attributes) and (storage == "typedef" or isinstance(type, Function)):
        fail(origin, f"'{name}' is not a variable, so it cannot have '_Alignas'")
    if storage == "typedef":
        _typedef(
            cx, Symbol(name, typenames.with_attributes(cx, type, attributes), origin, "typedef")
        )
        return []
    if isinstance(type, Function):
        if type.params is None and declarator.parameters:
            cx.warnings.add(origin, "these parameters have names but no types")
        declare_function(cx, storage, declarator, _completed(cx, name, storage, type), attributes)
        return []
    if isinstance(type, Void) and storage != "extern":
        fail(origin, f"the variable '{name}' cannot be 'void'")
    is_local = not cx.at_file_scope and storage not in ("static", "extern")
    if not is_local and (
        types.has_variable_size(type) or (type.is_variable and storage == "extern")
    ):
        fail(origin, f"'{name}' is {storage}, so its length must be a constant")
    symbol = Symbol(name, type, origin, "local" if is_local else "static")
    if cx.at_file_scope or storage == "extern":
        symbol = _link(cx, symbol, storage)
    else:
        cx.bind(symbol if is_local else cx.add_static(symbol))
    symbol.align = max(symbol.align, typenames.alignment(cx, attributes, type.align))
    symbol.traits.update([storage], dict(attributes))
    cx.fence(symbol)
    if is_local:
        named = asm.name_register(cx, symbol, declarator.asm_name) if declarator.asm_name else []
        return _local(cx, symbol, initialiser) or named
    _static(cx, symbol, storage, declarator)
    return []


def _completed(cx: Context, name: str, storage: str, type: Function) -> Function:
    """`int printf();` means the library's, whose arguments must be passed as it expects them."""
    is_open = type.params is None and storage != "static" and name not in cx.defined_here
    _, known = (is_open and cx.library(name)) or ("", None)
    real = known and known.type
    if (
        isinstance(real, Function)
        and real.is_variadic
        and types.compatible(real.result, type.result)
    ):
        return real
    return type


def _typedef(cx: Context, symbol: Symbol) -> None:
    old = cx.scopes[-1].names.get(symbol.name)
    if old and old.kind == "typedef":  # C11 lets a typedef be repeated
        if not types.compatible(old.type, symbol.type) or str(old.type) != str(symbol.type):
            earlier = note(old.origin, f"it was declared here, as '{old.type}'")
            fail(symbol.origin, f"conflicting types for '{symbol.name}'", earlier)
        del cx.scopes[-1].names[symbol.name]
    cx.bind(symbol)
    cx.fence(symbol)


def _local(cx: Context, symbol: Symbol, initialiser: Node) -> list[Stmt]:
    stmts: list[Stmt] = []
    if initialiser is not None:
        stmts = [
            Initialise(symbol.origin, symbol, initialisers.initialise(cx, symbol, initialiser))
        ]
    elif types.has_variable_size(symbol.type):
        stmts = [Allocate(symbol.origin, symbol, size_of(symbol.type, symbol.origin))]
    check_size(symbol)
    return stmts


def _static(cx: Context, symbol: Symbol, storage: str, declarator: Declarator) -> None:
    if declarator.initialiser is not None:
        if storage == "extern" and not cx.at_file_scope:
            fail(declarator.coord, "an 'extern' variable cannot be initialised in a function")
        begin_definition(symbol, declarator)
        initialisers.initialise_static(cx, symbol, declarator.initialiser)
    symbol.is_owned |= storage != "extern" or symbol.is_defined
    if storage == "static" and not cx.at_file_scope:
        check_size(symbol)


def begin_definition(symbol: Symbol, declarator: Declarator) -> None:
    if symbol.is_defined:
        earlier = note(symbol.origin, "it was first defined here")
        fail(declarator.coord, f"'{symbol.name}' is defined twice", earlier)
    symbol.origin = declarator.coord


def check_size(symbol: Symbol) -> None:
    if not symbol.type.is_complete:
        problem = "no length" if isinstance(symbol.type, Array) else "an incomplete type"
        fail(
            symbol.origin,
            f"'{symbol.name}' has {problem} ('{symbol.type}'), so its size is unknown",
        )
    if symbol.type.size > limits.OBJECT_BYTES:
        fail(symbol.origin, f"'{symbol.name}' is larger than the limit of 2 GB")


def declare_function(
    cx: Context, storage: str, declarator: Declarator, type: CType, attributes: Attributes
) -> Symbol:
    if storage not in ("", "extern") and not (storage == "static" and cx.at_file_scope):
        fail(declarator.coord, f"the function '{declarator.name}' cannot be '{storage}' here")
    symbol = _link(cx, Symbol(declarator.name, type, declarator.coord, "function"), storage)
    names = dict(attributes)
    symbol.traits.update(names)
    if names.get("fp_instruction"):
        symbol.instruction = asm.text_of(cx, names["fp_instruction"])
    # If a function is only ever declared `inline`, its external definition is in another file.
    is_inline_only = "inline" in names and (storage == "extern") == ("gnu_inline" in symbol.traits)
    symbol.is_owned |= cx.at_file_scope and not (is_inline_only and symbol.is_external)
    return symbol


def _link(cx: Context, new: Symbol, storage: str) -> Symbol:
    """Find or make the one symbol that all declarations of this name, in any scope, refer to."""
    new.link_name = link_name(new.name)
    new.is_external = storage != "static"
    symbol = cx.statics.setdefault(new.link_name, new)
    if symbol is not new:
        _merge(cx, symbol, new, storage)
    cx.bind(symbol, new.origin)
    return symbol


def _merge(cx: Context, old: Symbol, new: Symbol, storage: str) -> None:
    is_implicit = "implicit" in old.traits
    if old.definition and isinstance(old.type, Function) and _has_prototype(new.type):
        passed_as = tuple(old.definition.passed_as)  # all that an old-style definition promises
        old.type = Function(old.type.result, passed_as, old.type.is_variadic)
    where = "its first call declared it implicitly" if is_implicit else "it was declared here"
    earlier = note(old.origin, f"{where}, as '{old.type}'")
    if old.kind != new.kind or not types.compatible(old.type, new.type):
        message = f"conflicting types for '{new.name}': it is now '{new.type}'"
        if not (is_implicit and _may_follow_implicit(old.type, new.type)):
            fail(new.origin, message, earlier)
        cx.warnings.add(new.origin, message, earlier)
        old.type = new.type
    if storage == "static" and old.is_external and (old.is_owned or "inline" not in old.traits):
        fail(new.origin, f"'{new.name}' is 'static' here, but was not before", earlier)
    if not storage and new.kind == "static" and not old.is_external:
        fail(new.origin, f"'{new.name}' was 'static' before, but is not here", earlier)
    old.is_external &= new.is_external
    old.type = types.composite(old.type, new.type)
    old.traits.discard("implicit")


def _has_prototype(type: CType) -> bool:
    return isinstance(type, Function) and type.params is not None


def _may_follow_implicit(old: CType, new: CType) -> bool:
    """GCC only warns if the function turns out to be `void`, or was assumed to be the library's."""
    if not (isinstance(old, Function) and isinstance(new, Function)):
        return False
    return old.params is not None or types.compatible(Function(types.VOID, None), new)
