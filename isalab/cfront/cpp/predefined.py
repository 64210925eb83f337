"""The macros that every target predefines: the language, and the LP64 little-endian data model."""

_MACROS = {
    "__isalab__": "1",
    "__STDC__": "1",
    "__STDC_VERSION__": "201112L",
    "__STDC_HOSTED__": "1",
    "__STDC_NO_ATOMICS__": "1",
    "__STDC_NO_COMPLEX__": "1",
    "__STDC_NO_THREADS__": "1",
    "__STDC_UTF_16__": "1",
    "__STDC_UTF_32__": "1",
    "__VERSION__": '"isalab"',
    # Fixed, so that the same source always builds the same executable.
    "__DATE__": '"Jan  1 1970"',
    "__TIME__": '"00:00:00"',
    "__TIMESTAMP__": '"Thu Jan  1 00:00:00 1970"',
    "__ELF__": "1",
    "__LP64__": "1",
    "_LP64": "1",
    "__CHAR_BIT__": "8",
    "__BIGGEST_ALIGNMENT__": "16",
    "__ORDER_LITTLE_ENDIAN__": "1234",
    "__ORDER_BIG_ENDIAN__": "4321",
    "__ORDER_PDP_ENDIAN__": "3412",
    "__BYTE_ORDER__": "__ORDER_LITTLE_ENDIAN__",
    "__FLT_EVAL_METHOD__": "0",
    "__FLT_RADIX__": "2",
    "__FLT_MANT_DIG__": "24",
    "__FLT_MAX__": "0x1.fffffep127F",
    "__FLT_MIN__": "0x1p-126F",
    "__FLT_EPSILON__": "0x1p-23F",
    "__DBL_MANT_DIG__": "53",
    "__DBL_MAX__": "0x1.fffffffffffffp1023",
    "__DBL_MIN__": "0x1p-1022",
    "__DBL_EPSILON__": "0x1p-52",
    "__WCHAR_MIN__": "(-__WCHAR_MAX__ - 1)",
}

# For each integer type: its greatest value, and the names that have a __NAME_TYPE__ of this type.
_INTEGERS = {
    "signed char": ("0x7f", "SCHAR INT8 INT_LEAST8"),
    "unsigned char": ("0xff", "UINT8 UINT_LEAST8"),
    "short": ("0x7fff", "SHRT INT16 INT_LEAST16"),
    "unsigned short": ("0xffff", "UINT16 UINT_LEAST16 CHAR16"),
    "int": ("0x7fffffff", "INT INT32 INT_LEAST32 WCHAR SIG_ATOMIC"),
    "unsigned int": ("0xffffffffU", "UINT32 UINT_LEAST32 CHAR32 WINT"),
    "long": ("0x7fffffffffffffffL", "LONG INT64 INT_LEAST64 INTMAX INTPTR PTRDIFF"),
    "unsigned long": ("0xffffffffffffffffUL", "UINT64 UINT_LEAST64 UINTMAX UINTPTR SIZE"),
    "long long": ("0x7fffffffffffffffLL", "LONG_LONG"),
}
_SIZES = {
    2: "SHORT",
    4: "INT FLOAT WCHAR_T WINT_T",
    8: "LONG LONG_LONG POINTER SIZE_T PTRDIFF_T DOUBLE LONG_DOUBLE",
}


def _definitions() -> dict[str, str]:
    macros = dict(_MACROS)
    for type, (greatest, names) in _INTEGERS.items():
        for name in names.split():
            macros |= {f"__{name}_TYPE__": type, f"__{name}_MAX__": greatest}
    for size, names in _SIZES.items():
        macros |= {f"__SIZEOF_{name}__": str(size) for name in names.split()}
    return macros


PREDEFINED = "".join(f"#define {name} {body}\n" for name, body in _definitions().items())
