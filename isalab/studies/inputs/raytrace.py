"""Still lifes: assorted shapes in assorted materials, standing on a floor."""

from math import isqrt

from isalab.studies.inputs.dice import Dice

_PATTERNS = ("plain", "checks", "stripes", "marble", "wood", "globe")
_SHAPES = ("sphere", "box", "cylinder", "cone", "torus", "gem", "sphere", "table", "sail")
_GEM_CORNERS = ((1, 0, 0), (0, 0, 1), (-1, 0, 0), (0, 0, -1), (0, 1, 0), (0, -1, 0))
_GEM_FACES = "0 4 1  1 4 2  2 4 3  3 4 0  0 1 5  1 2 5  2 3 5  3 0 5"


def generate(dice: Dice, scale: int) -> str:
    width, columns = isqrt(330 * scale), 3 + scale // 3
    materials = _materials(dice)
    eye = f"{dice.real(-2, 2):.2f} {columns * dice.real(1.3, 1.8):.2f} {-2.2 * columns:.2f}"
    lines = [
        f"image {width} {width * 3 // 4}",
        f"camera {eye} 0 0.3 -0.5 {dice.between(46, 54)}",
        f"sky {_colour(dice)} 0.3 0.5 0.9",
        f"light {dice.real(-9, -3):.1f} 12 -7 0.8 0.7 0.6 {dice.real(0.3, 1):.1f}",
        f"light {dice.real(3, 9):.1f} 8 -4 0.3 0.3 0.4 0",
        *(f"material {name} {text}" for name, text in materials.items()),
        f"material floor checks {_colour(dice)} {_colour(dice)} 0.7",
        "use floor plane 0 1 0 0",
    ]
    shapes, names = dice.shuffled(_SHAPES), dice.shuffled(list(materials))
    for place in range(columns * columns):
        x, z = (
            2.2 * (i - (columns - 1) / 2) + dice.real(-0.2, 0.2) for i in divmod(place, columns)
        )
        size = dice.real(0.65, 0.95)
        lines.append(
            f"{{ use {names[place % len(names)]} move {x:.2f} {size + 0.02:.2f} {z:.2f}"
            f" scale {size:.2f} {size:.2f} {size:.2f} turn 0 1 0 {dice.between(1, 89)}"
            f" {_shape(dice, shapes[place % len(shapes)])} }}"
        )
    return "\n".join(lines) + "\n"


def _colour(dice: Dice) -> str:
    return " ".join(f"{dice.real(0.1, 1):.2f}" for _ in range(3))


def _materials(dice: Dice) -> dict[str, str]:
    finishes = ["", "shiny 20", "shiny 60 mirror 0.2", "bumpy 0.2", "glow 0.3", "shiny 8"]
    materials = {
        pattern: f"{pattern} {_colour(dice)} {_colour(dice)} {dice.between(2, 4)} {finish}"
        for pattern, finish in zip(_PATTERNS, dice.shuffled(finishes), strict=True)
    }
    materials["metal"] = f"plain {_colour(dice)} 0 0 0 1 shiny 90 mirror 0.7"
    materials["crystal"] = f"plain {_colour(dice)} 0 0 0 1 glass {dice.real(1.3, 1.7):.2f}"
    return materials


def _shape(dice: Dice, name: str) -> str:
    match name:
        case "torus":
            return f"turn 1 0 0 {dice.between(20, 70)} scale 0.75 0.75 0.75 torus 0.3"
        case "gem":
            corners = (x + dice.real(-0.15, 0.15) for corner in _GEM_CORNERS for x in corner)
            return f"mesh 6 8 {' '.join(f'{x:.2f}' for x in corners)} {_GEM_FACES}"
        case "table":
            return "{ move 0 0.3 0 disc } move 0 -0.36 0 scale 0.2 0.64 0.2 cylinder"
        case "sail":
            return f"triangle -1 -1 0 1 -1 0 {dice.real(-1, 1):.2f} 1.2 0.4"
        case "box":
            return "scale 0.75 1 0.75 box"
    return name
