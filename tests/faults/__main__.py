"""The long run: `python -m tests.faults --schedules 2000 --kills 100`."""

import argparse
import sys
import traceback
from collections import Counter
from itertools import count

from tests.faults.simulation import simulate


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults")
    parser.add_argument("--schedules", type=int, default=0, help="played in this process")
    parser.add_argument("--kills", type=int, default=0, help="processes to end with SIGKILL")
    parser.add_argument("--seed", type=int, default=0, help="the first; the rest follow it")
    given = parser.parse_args()
    happened = Counter(failures=0)
    for seed in range(given.seed, given.seed + given.schedules):
        happened.update(_play(seed, kills=False))
    failures_before = happened["failures"]
    for seed in count(given.seed):
        if happened["ending: kill"] + happened["failures"] - failures_before >= given.kills:
            break
        happened.update(_play(seed, kills=True))
    for event, times in sorted(happened.items()):
        print(f"{times:>8,}  {event}")
    return happened["failures"] > 0


def _play(seed, *, kills):
    try:
        return simulate(seed, kills=kills)
    except Exception:
        traceback.print_exc()
        flag = "--kills" if kills else "--schedules"
        print(f"To rerun: python -m tests.faults --seed {seed} {flag} 1", file=sys.stderr)
        return {"failures": 1}


sys.exit(main())
