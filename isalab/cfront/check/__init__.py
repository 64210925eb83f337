"""The type checker: from the syntax tree to the typed tree, or to an error.

C's grammar is circular (an expression may hold a type, and a type an expression), so some of
these modules import each other, by module name.
"""
