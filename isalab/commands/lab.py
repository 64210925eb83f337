"""`isalab lab`."""

from argparse import ArgumentParser
from pathlib import Path


def main(parser: ArgumentParser, words: list[str]) -> int:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="where your copy is")
    parser.epilog = "Other flags, such as --no-browser and --port=8890, go to JupyterLab."
    own = [word for word in words[:1] if not word.startswith("-")]
    flags = parser.parse_args(own + [word for word in words if word in ("-h", "--help")])

    from isalab import lab

    return lab.main(flags.folder, [word for word in words[len(own) :] if word != "--"])
