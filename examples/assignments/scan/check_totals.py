"""Exits 0 if standard input holds the running totals of the numbers in the named file."""

import itertools
import sys
from pathlib import Path

totals = [str(total) for total in itertools.accumulate(map(int, Path(sys.argv[1]).read_text().split()))]
for position, (right, printed) in enumerate(itertools.zip_longest(totals, sys.stdin.read().split(), fillvalue="none")):
    if printed != right:
        sys.exit(f"Total {position} should be {right}, but is {printed}.")
