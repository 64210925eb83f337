"""Expressions. pycparser places an operation at its first operand; we place it at its operator."""

from pycparser import c_ast

from isalab.cfront.parse.reader import Reader
from isalab.cfront.parse.syntax import (
    LabelAddress,
    Node,
    Range,
    StatementExpression,
    Strings,
    TypeName,
)
from isalab.cfront.signs import PRECEDENCE
from isalab.diagnostics import Origin

_ASSIGNMENTS = {"=", "*=", "/=", "%=", "+=", "-=", "<<=", ">>=", "&=", "^=", "|="}
_PREFIXES = {"++", "--", "&", "*", "+", "-", "~", "!"}


class ExpressionParser(Reader):
    def _starts_expression(self) -> bool:
        return self._peek_type() == "LAND" or bool(super()._starts_expression())

    def _parse_assignment_expression(self) -> Node:
        left = self._parse_conditional_expression()
        op = self.tokens[self.position]
        if op.value not in _ASSIGNMENTS:
            return left
        self.position += 1
        return c_ast.Assignment(op.value, left, self._parse_assignment_expression(), op.origin)

    def _parse_conditional_expression(self) -> Node:
        condition = self._binary(1)
        if not (op := self._accept("CONDOP")):
            return condition
        if_true = None if self._peek_type() == "COLON" else self._parse_expression()
        self._expect("COLON")
        return c_ast.TernaryOp(condition, if_true, self._parse_conditional_expression(), op.origin)

    def _binary(self, lowest: int) -> Node:
        left = self._unary()
        while (level := PRECEDENCE.get((op := self.tokens[self.position]).value, 0)) >= lowest:
            self.position += 1
            left = c_ast.BinaryOp(op.value, left, self._binary(level + 1), op.origin)
        return left

    def _unary(self) -> Node:
        token = self.tokens[self.position]
        if token.value in _PREFIXES:
            self.position += 1
            return c_ast.UnaryOp(token.value, self._unary(), token.origin)
        if token.type in ("SIZEOF", "_ALIGNOF"):
            self.position += 1
            operand = self._bracketed_type() or self._unary()
            if isinstance(operand, TypeName) and self._peek_type() == "LBRACE":
                operand = self._compound_literal(operand, token.origin)
            op = "sizeof" if token.type == "SIZEOF" else "_Alignof"
            return c_ast.UnaryOp(op, operand, token.origin)
        if token.type == "LAND":
            self.position += 1
            return LabelAddress(token.origin, self._parse_identifier_or_typeid().name)
        if token.type == "LPAREN" and (type := self._bracketed_type()):
            if self._peek_type() == "LBRACE":
                return self._compound_literal(type, token.origin)
            return c_ast.Cast(type, self._unary(), token.origin)
        return self._suffixes(self._primary())

    def _bracketed_type(self) -> Node:
        if self._peek_type() != "LPAREN" or not self._starts_declaration(self._peek(2)):
            return None
        self.position += 1
        type = self._parse_type_name()
        self._expect("RPAREN")
        return type

    def _compound_literal(self, type: Node, origin: Origin) -> Node:
        return self._suffixes(c_ast.CompoundLiteral(type, self._parse_initializer(), [], origin))

    def _primary(self) -> Node:
        token = self._peek()
        if token.type in ("INT_CONST_DEC", "CHAR_CONST"):
            self.position += 1
            return c_ast.Constant(token.type, token.value, token.origin)
        if token.type == "LPAREN" and self._peek_type(2) == "LBRACE":
            return StatementExpression(token.origin, self._parse_primary_expression())
        return self._parse_primary_expression()

    def _suffixes(self, node: Node) -> Node:
        while True:
            op = self.tokens[self.position]
            self.position += 1
            if op.type == "LBRACKET":
                node = c_ast.ArrayRef(node, self._parse_expression(), op.origin)
                self._expect("RBRACKET")
            elif op.type == "LPAREN":
                node = c_ast.FuncCall(node, self._arguments(node), node.coord)
            elif op.type in ("PERIOD", "ARROW"):
                node = c_ast.StructRef(
                    node, op.value, self._parse_identifier_or_typeid(), op.origin
                )
            elif op.type in ("PLUSPLUS", "MINUSMINUS"):
                node = c_ast.UnaryOp("p" + op.value, node, op.origin)
            else:
                self.position -= 1
                return node

    def _arguments(self, callee: Node) -> Node:
        takes_types = getattr(callee, "name", "") == "__builtin_types_compatible_p"
        read = self._parse_type_name if takes_types else self._parse_assignment_expression
        arguments = [] if self._peek_type() == "RPAREN" else [read()]
        while self._accept("COMMA"):
            arguments.append(read())
        self._expect("RPAREN")
        return c_ast.ExprList(arguments, callee.coord)

    def _parse_unified_string_literal(self) -> Strings:
        first = self._expect("STRING_LITERAL")
        pieces = [first.value]
        while token := self._accept("STRING_LITERAL"):
            pieces.append(token.value)
        return Strings(first.origin, pieces)

    def _range(self) -> Range:
        origin = self._peek().origin
        low = self._parse_conditional_expression()
        high = self._parse_conditional_expression() if self._accept("ELLIPSIS") else None
        return Range(origin, low, high)

    def _parse_designator(self) -> Node:
        if not self._accept("LBRACKET"):
            return super()._parse_designator()
        indexes = self._range()
        self._expect("RBRACKET")
        return indexes

    def _parse_initializer_item(self) -> Node:
        if self._peek_type(2) == "COLON" and self._peek().is_name:  # GNU's old `member: value`
            designators = [self._parse_identifier_or_typeid()]
            self.position += 1
        elif self._peek_type() in ("LBRACKET", "PERIOD"):
            designators = self._parse_designation()
        else:
            return self._parse_initializer()
        return c_ast.NamedInitializer(designators, self._parse_initializer(), designators[0].coord)
