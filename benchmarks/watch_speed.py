"""Time `python -m seqcheck --watch` from a save to its answer, against a cold run of the same solved handout.

Usage: python benchmarks/watch_speed.py [ASSIGNMENT]. Exits with 1 if the ratio is over a third.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO

from seqlab.core.files import write_tree
from seqlab.course.folder import Course
from seqlab.release.handout import handout_files

ROUNDS = 7
COMMAND = [sys.executable, "-m", "seqcheck"]


def wait_for_report(output: IO[str]) -> None:
    if not any(line.startswith("Watching") for line in output):
        sys.exit("seqcheck stopped watching.")


def main(name: str = "hw4_crf") -> int:
    assignment = Course.find().assignment(name)
    solved = {f"{module}.py": text.encode() for module, text in assignment.reference.items()}
    cold, warm = [], []
    with tempfile.TemporaryDirectory() as watched, tempfile.TemporaryDirectory() as other:
        files = handout_files(assignment) | solved
        write_tree(Path(watched), files)
        write_tree(Path(other), files)
        subprocess.run(COMMAND, cwd=other, check=True, capture_output=True)  # So that both have compiled the tests.
        with subprocess.Popen([*COMMAND, "--watch"], cwd=watched, stdout=subprocess.PIPE, text=True) as watcher:
            assert watcher.stdout is not None
            try:
                wait_for_report(watcher.stdout)
                for _ in range(ROUNDS):  # By turns, so that a busy machine slows both alike.
                    start = time.perf_counter()
                    subprocess.run(COMMAND, cwd=other, check=True, capture_output=True)
                    middle = time.perf_counter()
                    with Path(watched, next(iter(solved))).open("a") as file:
                        file.write("# Saved again.\n")
                    wait_for_report(watcher.stdout)
                    cold.append(middle - start)
                    warm.append(time.perf_counter() - middle)
            finally:
                watcher.terminate()
    slow, fast = statistics.median(cold), statistics.median(warm)
    print(f"{name}, median of {ROUNDS}: cold {slow:.2f} s, after a save {fast:.2f} s, ratio {fast / slow:.2f}")
    return int(fast / slow > 1 / 3)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
