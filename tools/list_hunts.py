"""Renews notebooks/practice/hunts.json, by trying each slip and mutant of the practice programs on the emulator.

Give the names of programs to renew only theirs.
"""

import sys

from checker.backend import Backend
from checker.course import hunt_proving, hunts
from checker.judging.judge import Judge


def main(names: list[str]) -> None:
    judge = Judge(Backend("emulator", None), seed="hunts")
    found: list[hunts.Hunt] = []
    for name, program in hunts.programs().items():
        if names and name not in names:
            found += [hunt for hunt in hunts.listed().values() if hunt.program is program]
        else:
            found += (own := list(hunt_proving.discover(judge, program)))
            print(f"{name}: {', '.join(hunt.kind for hunt in own)}", flush=True)
    hunt_proving.write_listing(found)
    print(f"{len(found)} hunts")


if __name__ == "__main__":
    main(sys.argv[1:])
