"""Records unseen cases from a real RabbitMQ and replays them against the core.

    compare.py [CASES_PER_FAMILY [FIRST_SEED [FAMILY...]]]

A case that disagrees is recorded four times more. If those runs differ from each other, or agree with the
core, it was a race inside RabbitMQ; otherwise it is a difference, and the exit status is 1.
"""

from __future__ import annotations

import os
import random
import re
import subprocess
import sys
from pathlib import Path

from record import ALL_FAMILIES, Recording, fresh, play_all, record

ROOT = Path(__file__).parents[2]


def disagreeing(recordings: list[Recording], folder: Path) -> list[Recording]:
    if not recordings:
        return []
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cases.jsonl").write_text("".join(map(str, recordings)), encoding="utf-8")
    command = ["cargo", "test", "--quiet", "--test", "conformance", "--", "--nocapture"]
    environment = os.environ | {"WARREN_CASES": str(folder)}
    run = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    if not re.search(r"^\d+ passed, \d+ failed$", run.stdout, re.MULTILINE):
        sys.exit(run.stdout + run.stderr)
    differences = dict(re.findall(r"^(\S+): (step .*\n.*\n.*)", run.stdout, re.MULTILINE))
    for name, difference in differences.items():
        print(f"{name}: {difference}", flush=True)
    return [recording for recording in recordings if recording.header["case"] in differences]


def compare(count: int, first_seed: int, families: list[str]) -> bool:
    folder = ROOT / "target" / "oracle" / str(first_seed)
    print(f"{count} cases each of {', '.join(families)}, from seed {first_seed}, into {folder}", flush=True)
    played = play_all([fresh(family, first_seed + i) for i in range(count) for family in families])
    recordings = [recording for recording in played if recording.steps]
    suspects = disagreeing(recordings, folder / "first")
    print(f"recording {len(suspects)} again", flush=True)
    differences = disagreeing(record([suspect.again() for suspect in suspects]), folder / "again")
    print(
        f"{len(recordings) - len(suspects)} agreed, {len(suspects) - len(differences)} raced, "
        f"{len(differences)} differed, {len(played) - len(recordings)} could not be recorded"
    )
    marks = "".join("." if recording.steps and recording not in suspects else " " for recording in played)
    print(f"the most that agreed in a row, at the first try: {max(map(len, marks.split()), default=0)}")
    return bool(recordings) and not differences


if __name__ == "__main__":
    numbers = [int(number) for number in sys.argv[1:3]]
    count, first_seed = (*numbers, *(3, random.randrange(1000, 10**9))[len(numbers) :])
    sys.exit(0 if compare(count, first_seed, sys.argv[3:] or list(ALL_FAMILIES)) else 1)
