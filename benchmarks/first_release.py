"""Grade mixed classes on the first release's own course with that release and with this one, and list what differs.

The first release is taken from git, and writes the classes too, so nothing here depends on today's assignments.
Exits with 1 if any exercise's score differs.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FIRST_RELEASE = "00fc8ac"
WRITE_CLASS = """
import sys
from pathlib import Path
from classes import mixed_class
from seqlab.course import Course
from seqlab.demo import write_class
write_class(Path(sys.argv[1]), mixed_class(Course.bundled().assignment(sys.argv[2]), int(sys.argv[3])))
"""


def unpack_first_release(folder: Path) -> None:
    archive = folder.with_suffix(".zip")
    if subprocess.run(["git", "archive", "--output", archive, FIRST_RELEASE], cwd=ROOT).returncode:
        sys.exit(f"This needs a clone whose history has {FIRST_RELEASE}.")
    shutil.unpack_archive(archive, folder)


def python(checkout: Path, *arguments: object) -> None:
    path = os.pathsep.join(str(checkout / name) for name in ("autograder", "benchmarks"))
    command = [sys.executable, "-P", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


def scores(checkout: Path, course: Path, hw: str, students: Path, jobs: int) -> dict[tuple[str, str], float]:
    """By student and exercise."""
    with tempfile.TemporaryDirectory() as out:
        python(checkout, "-m", "seqlab", "grade", hw, students, "--out", out, "--jobs", jobs, "--course", course)
        results = [json.loads(path.read_bytes()) for path in sorted(Path(out).glob("*/result.json"))]
    return {(result["student"], part["name"]): part["score"] for result in results for part in result["exercises"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hw", nargs="*", help="default: every assignment")
    parser.add_argument("--size", type=int, default=30)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    any_differ = False
    with tempfile.TemporaryDirectory() as folder:
        first = Path(folder, "first")
        unpack_first_release(first)
        for hw in args.hw or sorted(path.parent.name for path in first.glob("assignments/*/assignment.toml")):
            students = Path(folder, hw)
            python(first, "-c", WRITE_CLASS, students, hw, args.size)
            then, now = (scores(checkout, first, hw, students, args.jobs) for checkout in (first, ROOT))
            differing = [key for key in then | now if then.get(key) != now.get(key)]
            print(f"{hw}: {len(differing)} of {len(then)} exercise scores differ", flush=True)
            for key in differing:
                print(f"  {' '.join(key)}: {then.get(key)} -> {now.get(key)}")
            any_differ |= bool(differing)
    sys.exit(any_differ)


if __name__ == "__main__":
    main()
