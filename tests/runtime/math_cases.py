"""Arguments for the mathematical functions, and their true values from mpmath."""

import math
import struct

import mpmath
import numpy as np


def uniform(low, high):
    return lambda rng: rng.uniform(low, high)


def magnitudes(low, high, signs=(1, -1), around=0):
    """Spread evenly over the binary exponents from low to high."""
    return lambda rng: (
        around + rng.choice(signs) * math.ldexp(1 + rng.random(), rng.randrange(low, high))
    )


def near_quarter_turn(rng):
    with mpmath.workprec(200):
        return float(rng.randrange(1, 2 ** rng.randrange(2, 40)) * mpmath.pi / 2)


def near_gamma_zero(rng):
    """log|gamma| has a zero between each pole below -2 and the halves on either side."""
    pole = rng.randrange(-17, -2)
    above, below = pole, pole + rng.choice([0.5, -0.5])
    for _ in range(rng.randrange(1, 56)):
        middle = (above + below) / 2
        if middle == pole or math.lgamma(middle) > 0:
            above = middle
        else:
            below = middle
    return below


def pair(first, second):
    return lambda rng: (first(rng), second(rng))


def large_power(base):
    """A power anywhere in double's range, which magnifies any error in the logarithm."""

    def draw(rng):
        x = base(rng)
        return x, rng.uniform(-745, 709) / (math.log(x) or 1)

    return draw


ANY, POSITIVE, SMALL = magnitudes(-1074, 1023), magnitudes(-1074, 1023, [1]), magnitudes(-60, 0)
NEAR_ONE = magnitudes(-53, -1, around=1)
UNIT = [uniform(-1, 1), SMALL, magnitudes(-53, -1, [-1], 1), magnitudes(-53, -1, [1], -1)]
ANGLES = [uniform(-7, 7), ANY, magnitudes(-30, 30), near_quarter_turn]
LOGARITHMS = [POSITIVE, uniform(0.5, 2), NEAR_ONE]
GROWING = [uniform(-2, 2), uniform(-40, 40), uniform(-745, 711), SMALL]
POINTS = [pair(uniform(-2, 2), uniform(-2, 2)), pair(ANY, ANY)] + [
    pair(magnitudes(low, low + 70), magnitudes(low, low + 70)) for low in (-1074, -530, 470, 953)
]

# name: (the true function, ways to draw its arguments)
ROUNDED = {
    "acos": (mpmath.acos, UNIT),
    "acosh": (mpmath.acosh, [magnitudes(-52, 2, [1], 1), magnitudes(0, 1023, [1]), uniform(1, 9)]),
    "asin": (mpmath.asin, UNIT),
    "asinh": (mpmath.asinh, [ANY, magnitudes(-35, 35)]),
    "atan": (mpmath.atan, [ANY, uniform(-1, 1), magnitudes(-8, 8)]),
    "atan2": (mpmath.atan2, POINTS),
    "atanh": (mpmath.atanh, UNIT),
    "cbrt": (lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)), [ANY, uniform(-9, 9)]),
    "cos": (mpmath.cos, ANGLES),
    "cosh": (mpmath.cosh, GROWING),
    "erf": (mpmath.erf, [uniform(-6, 6), uniform(-0.5, 0.5), magnitudes(-1074, 4)]),
    "erfc": (mpmath.erfc, [uniform(-7, 7), uniform(5, 28), SMALL]),
    "exp": (mpmath.exp, GROWING),
    "exp2": (lambda x: 2**x, [uniform(-1080, 1025), *GROWING]),
    "expm1": (mpmath.expm1, GROWING),
    "hypot": (mpmath.hypot, POINTS),
    "lgamma": (
        lambda x: mpmath.loggamma(x).real,
        [POSITIVE, uniform(-20, 20), NEAR_ONE, magnitudes(-52, -1, around=2), SMALL]
        + [near_gamma_zero] * 3,
    ),
    "log": (mpmath.log, LOGARITHMS),
    "log10": (mpmath.log10, LOGARITHMS),
    "log1p": (mpmath.log1p, [POSITIVE, *UNIT]),
    "log2": (lambda x: mpmath.log(x, 2), LOGARITHMS),
    "pow": (
        mpmath.power,
        [
            *map(large_power, LOGARITHMS),
            pair(uniform(0, 9), uniform(-9, 9)),
            pair(uniform(-9, 9), lambda rng: rng.randrange(-30, 30)),
        ],
    ),
    "sin": (mpmath.sin, ANGLES),
    "sinh": (mpmath.sinh, GROWING),
    "tan": (mpmath.tan, ANGLES),
    "tanh": (mpmath.tanh, GROWING),
    "tgamma": (mpmath.gamma, [uniform(-185, 172), uniform(-9, 9), magnitudes(-1030, 0)]),
}


def to_float(x):
    with np.errstate(over="ignore"):
        return float(np.float32(x))


def draw(name, single, count, rng):
    """Arguments that the format can hold, at which the function has no pole."""
    cases = []
    while len(cases) < count:
        drawn = rng.choice(ROUNDED[name][1])(rng)
        arguments = drawn if isinstance(drawn, tuple) else (drawn,)
        arguments = tuple(map(to_float if single else float, arguments))
        x = arguments[0]
        pole = name in ("lgamma", "tgamma", "log1p", "atanh") and x % 1 == 0 and x <= 1
        if not pole and all(a != 0 and math.isfinite(a) for a in arguments):
            cases.append(arguments)
    return cases


def error_in_ulps(name, single, arguments, result):
    precision, max_exponent = (24, 128) if single else (53, 1024)
    with mpmath.workprec(130):
        true = ROUNDED[name][0](*map(mpmath.mpf, arguments))
        limit = mpmath.ldexp(1, max_exponent)  # infinity counts as the next number up
        true, result = (mpmath.sign(v) * min(abs(v), limit) for v in (true, mpmath.mpf(result)))
        exponent = min(max(mpmath.frexp(true)[1], 3 - max_exponent), max_exponent)
        return float(mpmath.ldexp(abs(result - true), precision - exponent))


def encode(requests):
    """(name, single, arguments) triples, as programs/mathematics.c reads them."""
    return b"".join(
        struct.pack("<15s?3d", name.encode(), single, *(*arguments, 0, 0)[:3])
        for name, single, arguments in requests
    )


def decode(output):
    """(result, second result, errno) triples."""
    return list(struct.iter_unpack("<3d", output))
