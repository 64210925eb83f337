"""`isalab input`: an application's input, to pipe into `isalab run`."""

import sys
from argparse import ArgumentParser

from isalab.studies import inputs, suite


def main(parser: ArgumentParser, words: list[str]) -> int:
    names, count = suite.application_names(), suite.TRAINING_INPUTS
    parser.add_argument("name", metavar="APPLICATION", choices=names, help=", ".join(names))
    parser.add_argument(
        "--training",
        metavar="N",
        type=int,
        help=f"training input N, from 1 to {count}, in place of the measuring input",
    )
    flags = parser.parse_args(words)
    if flags.training is None:
        sys.stdout.buffer.write(inputs.measuring(flags.name))
    elif 1 <= flags.training <= count:
        sys.stdout.buffer.write(inputs.training(flags.name, flags.training))
    else:
        parser.error(f"the training inputs are numbered from 1 to {count}, not {flags.training}")
    return 0
