"""`isalab cache`."""

import json
from argparse import ArgumentParser

from isalab import cache
from isalab.cache.config import CHOICES


def main(parser: ArgumentParser, words: list[str]) -> int:
    add = parser.add_argument
    add("trace", metavar="TRACE.din")
    add("--size", required=True, metavar="N", help="in bytes, as 8192 or 8K")
    add("--block", required=True, metavar="N", help="in bytes")
    add("--ways", required=True, type=int, metavar="N")
    add("--subblock", metavar="N", help="in bytes; by default the whole block")
    for policy in "replace", "fetch", "write":
        add(f"--{policy}", choices=CHOICES[policy], default=CHOICES[policy][0])
    add("--no-write-allocate", dest="write_allocate", action="store_false")
    add("--json", action="store_true", help="print JSON rather than a table")
    settings = vars(parser.parse_args(words))
    trace, wants_json = settings.pop("trace"), settings.pop("json")
    counts = cache.simulate_file(trace, **settings)
    if wants_json:
        print(json.dumps(counts, indent=2))
    else:
        print(*(f"{name:18} {value:>12}" for name, value in counts.items()), sep="\n")
    return 0
