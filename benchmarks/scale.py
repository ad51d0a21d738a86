"""Grade a class and one ten times its size. Print the time, and the peak memory of the parent process."""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from classes import mixed_class

from seqlab.cli.demo import write_class
from seqlab.course.folder import Assignment, Course


def grade(assignment: Assignment, folder: Path) -> tuple[float, float]:
    command = [sys.executable, "-m", "seqlab", "grade", assignment.name, "class", "--out", "out"]
    start, peak = time.perf_counter(), 0
    with psutil.Popen([*command, f"--course={assignment.course.root}"], cwd=folder, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, run.memory_info().rss)
            time.sleep(0.1)
    if run.returncode:
        sys.exit(run.returncode)
    return time.perf_counter() - start, peak / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hw", nargs="?", default="hw1_spans")
    parser.add_argument("--size", type=int, default=300)
    parser.add_argument("--keep", type=Path, help="a file to copy the larger class's report to")
    args = parser.parse_args()
    assignment, figures = Course.bundled().assignment(args.hw), []
    for size in (args.size, 10 * args.size):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_class(folder / "class", mixed_class(assignment, size))
            figures.append(grade(assignment, folder))
            again, report = grade(assignment, folder)[0], (folder / "out/report.html").read_bytes()
        seconds, memory = figures[-1]
        print(
            f"{size}: {seconds:.0f} s, {memory:.0f} MB; unchanged rerun {again:.1f} s; report {len(report) // 1000} kB"
        )
    if args.keep:
        args.keep.write_bytes(report)
    print(
        "Ten times the class: {:.1f} times the time, {:.2f} times the memory".format(*(b / a for a, b in zip(*figures)))
    )


if __name__ == "__main__":
    main()
