"""Declarations and labels, where GNU C and old C go beyond pycparser's grammar.

A declaration stays whole, with one set of specifiers for all its declarators, so that the checker
defines the struct in `struct s { ... } a, b;` just once.
"""

from bisect import bisect_right
from collections.abc import Callable

from pycparser import c_ast

from isalab.cfront import limits
from isalab.cfront.cpp.macros import Uses
from isalab.cfront.cpp.tokens import Token
from isalab.cfront.errors import Warnings, fail, refuse
from isalab.cfront.parse.expressions import ExpressionParser
from isalab.cfront.parse.reader import NAMES, with_end
from isalab.cfront.parse.screen import Screened, attribute_name, screen
from isalab.cfront.parse.syntax import (
    Asm,
    AsmOperand,
    Attributes,
    ComputedGoto,
    Declaration,
    Declarator,
    FunctionDefinition,
    Labelled,
    Node,
    Range,
    Specifiers,
    TypeName,
)
from isalab.diagnostics import Origin


def parse(tokens: list[Token], uses: Uses, warnings: Warnings) -> list[Node]:
    screened = screen(tokens, warnings)
    parser = Parser(screened, uses, warnings)
    items = parser.translation_unit()
    for unclaimed in screened.attributes.values():
        for name, _ in unclaimed:
            warnings.add(name.origin, f"the attribute '{attribute_name(name)}' has no effect here")
    return items


class Parser(ExpressionParser):
    def __init__(self, screened: Screened, uses: Uses, warnings: Warnings) -> None:
        super().__init__(screened.tokens, uses)
        self.warnings = warnings
        self.attributes = screened.attributes
        self.packing = screened.packing

    def translation_unit(self) -> list[Node]:
        items = []
        while (token := self._peek()).type != "EOF":
            if token.type == "_STATIC_ASSERT":
                items.append(self._parse_static_assert())
            elif token.type == "ASM":
                items.append(self._asm())
            elif token.value == "include" and self._peek_type(2) in ("LT", "STRING_LITERAL"):
                fail(token.origin, "a directive begins with '#'; did you mean '#include'?")
            elif self._starts_declaration() or self._starts_declarator():
                items += self._parse_declaration()
            elif token.type == "RBRACE":
                fail(token.origin, "this '}' has no '{' to close")
            elif token.type == "LBRACE" and self.tokens[self.position - 1].type == "SEMI":
                problem = "this '{' begins no function; is the ';' before it a slip?"
                fail(token.origin, problem)
            elif not self._accept("SEMI"):
                self.expected("a declaration")
        return items

    def _claim(self, start: int, end: int) -> Attributes:
        """Take the attributes that stood before the tokens from `start` to `end`."""
        claimed: Attributes = []
        for index in range(start, end + 1) if self.attributes else ():
            for name, argument in self.attributes.pop(index, ()):
                claimed.append((attribute_name(name), self._argument(argument)))
        return claimed

    def _argument(self, tokens: list[Token]) -> Node:
        if not tokens:
            return None
        outer = self.tokens, self.position, self.attributes
        self.tokens, self.position, self.attributes = with_end(tokens), 0, {}
        self._expect("LPAREN")
        argument = self._parse_expression_opt()
        self._expect("RPAREN")
        self.tokens, self.position, self.attributes = outer
        return argument

    # Specifiers

    def _specifiers(self, is_declaration: bool) -> Specifiers:
        start = self.position
        result = Specifiers(self._peek().origin)
        found, _, _ = self._parse_specifiers(allow_storage_and_function=is_declaration)
        if found:
            result.types, result.storage = found["type"], found["storage"]
            result.qualifiers = frozenset([word.strip("_") for word in found["qual"]])
            result.attributes = [(word.strip("_").lower(), None) for word in found["function"]]
            result.attributes += [("_Alignas", node.alignment) for node in found["alignment"]]
        result.attributes += self._claim(start, self.position)
        if not result.types and self._peek_type() == "ID" and self._peek_type(2) in ("ID", "TIMES"):
            self.unknown_type(self._peek())
        if not found and not is_declaration:
            self.expected("a type")
        return result

    def _tagged(self, node: Node, attributes: Attributes, has_body: bool) -> Node:
        node.attributes = attributes
        if has_body:
            attributes += self._claim(self.position, self.position)
            last, following = self.tokens[self.position - 1], self._peek()
            is_type = following.type in ("INT", "VOID", "STRUCT", "ENUM", "CHAR", "DOUBLE", "LONG")
            if is_type or (following.type == "TYPEID" and self._peek_type(2) in ("ID", "TIMES")):
                fail(self.after(last), "expected ';' after the definition of this type")
        return node

    def _parse_struct_or_union_specifier(self) -> Node:
        attributes = self._claim(self.position + 1, self.position + 1)
        node = super()._parse_struct_or_union_specifier()
        if changes := bisect_right(self.packing, self.position - 1, key=lambda change: change[0]):
            attributes.append(("pack", self.packing[changes - 1][1]))
        return self._tagged(node, attributes, node.decls is not None)

    def _parse_enum_specifier(self) -> Node:
        attributes = self._claim(self.position + 1, self.position + 1)
        node = super()._parse_enum_specifier()
        return self._tagged(node, attributes, node.values is not None)

    def _parse_enumerator(self) -> Node:
        if self._peek_type() == "TYPEID":  # an enumerator may hide a typedef
            self.declare(self._peek().value, is_type=False)
        return super()._parse_enumerator()

    # Declarators

    def _declarator(self, may_be_abstract: bool = False) -> Declarator:
        start, origin = self.position, self._peek().origin
        if self._peek_type() == "ID":
            node = self._parse_id_declarator()
        else:
            node, _ = self._parse_any_declarator(may_be_abstract, may_be_abstract)
        steps = []
        while node is not None and not isinstance(node, c_ast.TypeDecl):
            steps.append(node)
            node = node.type
        name = (node and node.declname) or ""
        attributes = self._claim(start, self.position)
        return Declarator(node.coord if node and name else origin, name, steps[::-1], attributes)

    def _parse_decl_suffixes(self, node: Node) -> Node:
        for _ in range(limits.DECLARATOR_DEPTH):
            if self._peek_type() == "LBRACKET":
                node = self._type_modify_decl(node, self._parse_array_decl(node))
            elif self._peek_type() == "LPAREN":
                node = self._type_modify_decl(node, self._parse_function_decl(node))
            else:
                return node
        fail(
            self._peek().origin, f"the type is deeper than the limit of {limits.DECLARATOR_DEPTH:,}"
        )

    def _parse_array_decl_common(self, base_type: Node, coord: Origin | None = None) -> Node:
        origin = self._expect("LBRACKET").origin
        words = []
        while self._peek_type() in ("STATIC", "CONST", "VOLATILE", "RESTRICT"):
            words.append(self._advance().value.strip("_"))
        if self._peek_type() == "TIMES" and self._peek_type(2) == "RBRACKET":
            length = c_ast.ID("*", self._advance().origin)
        else:
            length = self._parse_assignment_expression() if self._starts_expression() else None
        self._expect("RBRACKET")
        return c_ast.ArrayDecl(base_type, length, words, coord=origin)

    def _parse_parameter_type_list(self) -> Node:
        self._push_scope()
        parameters = super()._parse_parameter_type_list()
        self._pop_scope()
        return parameters

    def _parse_parameter_declaration(self) -> TypeName:
        if not self._starts_declaration():
            if self._peek_type() == "ID":
                self.unknown_type(self._peek(), "; each parameter needs a type of its own")
            self.expected("the type of a parameter")
        specifiers = self._specifiers(is_declaration=True)
        declarator = self._declarator(may_be_abstract=True)
        self.declare(declarator.name, is_type=False)
        return TypeName(specifiers.coord, specifiers, declarator)

    def _parse_type_name(self) -> TypeName:
        specifiers = self._specifiers(is_declaration=False)
        declarator = self._declarator(may_be_abstract=True)
        if declarator.name:
            fail(declarator.coord, f"expected ')' before '{declarator.name}'")
        return TypeName(specifiers.coord, specifiers, declarator)

    # Declarations

    def _parse_declaration(self) -> list[Node]:
        if self._peek_type() == "_STATIC_ASSERT":
            return [self._parse_static_assert()]
        specifiers = self._specifiers(is_declaration=True)
        declarators: list[Declarator] = []
        while self._accept("COMMA") if declarators else self._peek_type() != "SEMI":
            if not declarators and self.tokens[self.position - 1].type == "RBRACE":
                self._expect_declarator_after_brace(specifiers)
            declarator = self._declarator()
            self.declare(declarator.name, is_type="typedef" in specifiers.storage)
            if not declarators and self._starts_body(declarator):
                return [self._function(specifiers, declarator)]
            if self._accept("ASM"):
                self._expect("LPAREN")
                declarator.asm_name = self._parse_unified_string_literal()
                self._expect("RPAREN")
            if self._accept("EQUALS"):
                declarator.initialiser = self._parse_initializer()
            declarators.append(declarator)
        self._expect("SEMI")
        return [Declaration(specifiers.coord, specifiers, declarators)]

    def _expect_declarator_after_brace(self, specifiers: Specifiers) -> None:
        if specifiers.types and not self._starts_declarator():
            self.expected("';'")

    def _starts_body(self, declarator: Declarator) -> bool:
        parameters = declarator.parameters
        if parameters and isinstance(parameters[0], c_ast.ID) and self._starts_declaration():
            return True
        return parameters is not None and self._peek_type() == "LBRACE"

    def _function(self, specifiers: Specifiers, declarator: Declarator) -> FunctionDefinition:
        if len(self._scope_stack) > 1:
            problem = "a function cannot be defined inside another; is a '}' missing before this?"
            fail(declarator.coord, problem)
        self._push_scope()
        for parameter in declarator.parameters or ():
            if isinstance(parameter, TypeName):
                self.declare(parameter.declarator.name, is_type=False)
        old_style = []
        while self._starts_declaration():
            old_style += self._parse_declaration()
        body = self._parse_compound_statement(new_scope=False)
        self._pop_scope()
        end = self.tokens[self.position - 1].origin
        return FunctionDefinition(declarator.coord, specifiers, declarator, old_style, body, end)

    def _parse_struct_declaration(self) -> list[Node]:
        if self._peek_type() == "_STATIC_ASSERT":
            return [self._parse_static_assert()]
        if self._accept("SEMI"):
            return []
        specifiers = self._specifiers(is_declaration=False)
        members: list[Declarator] = []
        while self._accept("COMMA") if members else self._peek_type() != "SEMI":
            is_unnamed = self._peek_type() == "COLON"
            member = (
                Declarator(self._peek().origin, "", [], []) if is_unnamed else self._declarator()
            )
            if self._accept("COLON"):
                member.width = self._parse_conditional_expression()
                member.attributes += self._claim(self.position, self.position)
            members.append(member)
        if self._peek_type() == "RBRACE":
            self.warnings.add(self.after(self.tokens[self.position - 1]), "expected ';' before '}'")
        else:
            self._expect("SEMI")
        return [Declaration(specifiers.coord, specifiers, members)]

    # Statements

    def _parse_block_item_list(self) -> list[Node]:
        items = []
        while self._peek_type() != "RBRACE":
            if self._starts_local_declaration():
                items += self._parse_declaration()
            else:
                items.append(self._parse_statement())
        return items

    def _starts_local_declaration(self) -> bool:
        if self._starts_declaration():
            return not self._starts_named_label()
        return self._peek_type() == "_STATIC_ASSERT"

    def _starts_named_label(self) -> bool:
        return self.tokens[self.position].type in NAMES and self._peek_type(2) == "COLON"

    def _parse_statement(self) -> Node:
        token = self._peek()
        if token.type in ("CASE", "DEFAULT") or self._starts_named_label():
            return self._labelled()
        if token.type == "ASM":
            return self._asm()
        if token.type == "GOTO":
            self.position += 1
            if self._accept("TIMES"):
                jump: Node = ComputedGoto(token.origin, self._parse_expression())
            else:
                jump = c_ast.Goto(self._parse_identifier_or_typeid().name, token.origin)
            self._expect("SEMI")
            return jump
        if self._starts_declaration():
            fail(token.origin, "a declaration cannot stand here without braces around it")
        return super()._parse_statement()

    def _parse_expression_statement(self) -> Node:
        if self._peek_type() != "SEMI" and not self._starts_expression():
            self.expected("a statement")
        return super()._parse_expression_statement()

    def _labelled(self) -> Labelled:
        labels: list[Node] = []
        while True:
            if self._accept("CASE"):
                labels.append(self._range())
            elif default := self._accept("DEFAULT"):
                labels.append(Range(default.origin, None, None))
            elif self._starts_named_label():
                labels.append(self._parse_identifier_or_typeid())
            else:
                break
            self._expect("COLON")
        stands_alone = self._peek_type() == "RBRACE" or self._starts_local_declaration()
        return Labelled(labels[0].coord, labels, None if stands_alone else self._parse_statement())

    def _asm(self) -> Asm:
        origin, is_volatile = self._advance().origin, False
        while self._peek_type() in ("VOLATILE", "INLINE"):
            is_volatile |= self._advance().type == "VOLATILE"
        if self._peek_type() == "GOTO":
            refuse(origin, "'asm goto'")
        self._expect("LPAREN")
        template = self._parse_unified_string_literal()
        is_basic = self._peek_type() != "COLON"
        outputs, inputs = self._asm_list(self._asm_operand), self._asm_list(self._asm_operand)
        clobbers = self._asm_list(self._parse_unified_string_literal)
        self._expect("RPAREN")
        self._expect("SEMI")
        return Asm(origin, template, is_volatile, is_basic, outputs, inputs, clobbers)

    def _asm_list(self, read: Callable[[], Node]) -> list[Node]:
        if not self._accept("COLON") or self._peek_type() in ("COLON", "RPAREN"):
            return []
        items = [read()]
        while self._accept("COMMA"):
            items.append(read())
        return items

    def _asm_operand(self) -> AsmOperand:
        name = ""
        if self._accept("LBRACKET"):
            name = self._parse_identifier_or_typeid().name
            self._expect("RBRACKET")
        constraint = self._parse_unified_string_literal()
        self._expect("LPAREN")
        expr = self._parse_expression()
        self._expect("RPAREN")
        return AsmOperand(name, constraint, expr)
