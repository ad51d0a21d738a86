"""Time the commands that run no code, in a term of 300 students. Each should take under 5 seconds.

The class repeats 20 hand-ins, each of which is really graded once. Every written answer is marked, a tenth of the class
is late, and there are slip days, so that each assignment depends on those before it.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from classes import mixed_class

from seqlab.authoring.new_course import init
from seqlab.cli.demo import write_class
from seqlab.core.result import Result
from seqlab.course.folder import Assignment, Course
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission
from seqlab.runs.batch import RunOptions, grade_class

DISTINCT = 20
SETTINGS = 'format = 1\ntimezone = "UTC"\n[late]\npercent_per_day = 10\n[term]\nslip_days = 2\n[due]\n'


def grade_repeats(assignment: Assignment, students: list[str]) -> None:
    folder, works = assignment.course.root / "class" / assignment.name, list(mixed_class(assignment, DISTINCT).values())
    write_class(folder, {student: works[number % DISTINCT] for number, student in enumerate(students)})
    answers = "".join(f"## {question.name}\n\n{'Because. ' * 60}\n\n" for question in assignment.manifest.written)
    for student in students:
        (folder / student / "answers.md").write_text(answers)
    grade, known = Grader.grade, dict[str, Result]()

    def grade_once(grader: Grader, submission: Submission) -> Result:
        if (key := repr(submission.modules)) not in known:
            known[key] = grade(grader, submission)
        return known[key].model_copy(update={"student": submission.student})

    with patch.object(Grader, "grade", grade_once):
        grade_class(assignment, folder, None, RunOptions(jobs=1, search=False))


def make_term(root: Path, names: list[str], size: int) -> None:
    init(root, "")
    students = [f"s{number:03}" for number in range(size)]
    tables = {
        "seqlab.toml": [SETTINGS, *(f"{name} = 2027-02-{10 + week}" for week, name in enumerate(names))],
        "roster.csv": ["student,name", *(f"{student},Student {student}" for student in students)],
        "adjustments.csv": [
            "student,assignment,item,value",
            *(f"{s},*,submitted,2027-02-13 09:00" for s in students[::10]),
        ],
        "book.csv": [f"Student,ID,SIS Login ID,{names[-1]} (1)", "Points Possible,,,100"],
    }
    tables["book.csv"] += [f"Student {student},{number},{student}," for number, student in enumerate(students, 1)]
    for name, lines in tables.items():
        (root / name).write_text("\n".join(lines) + "\n")
    for assignment in map(Course(root).assignment, names):
        rows = [f"{s},{assignment.name},{q.name},1,Say why.\n" for s in students for q in assignment.manifest.written]
        (root / f"marks-{assignment.name}.csv").write_text("".join(["student,assignment,item,value,comment\n", *rows]))
        grade_repeats(assignment, students)


def timed(root: Path, command: str) -> tuple[float, float]:
    """Wall and CPU seconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "seqlab", *command.split()], cwd=root, capture_output=True, text=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode > 1:
        sys.exit(done.stderr)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["hw1_spans", "hw2_hmm", "hw3_emissions"], metavar="HW")
    parser.add_argument("--size", type=int, default=300)
    parser.add_argument("--keep", type=Path, help="make the course in this folder, or use the one that is there")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, last = args.keep or Path(scratch, "course"), args.names[-1]
        if not root.exists():
            make_term(root, args.names, args.size)
        timed(root, "status")
        export = f"export graded/{last} book.csv --out upload.csv"
        trials = [("status", ""), (export, ""), ("status", "s001"), (f"grade {last}", "s002"), ("status", "*")]
        for command, student in trials:
            with (root / "adjustments.csv").open("a") as table:
                table.write(f"{student},{last},bonus,1\n" if student else "")
            wall, cpu = timed(root, command)
            ruling = {"": "", "*": ", with a ruling for everyone"}.get(student, ", with a ruling")
            print(f"{command.split()[0]}{ruling}: {wall:.1f} s, {cpu:.1f} s of CPU, {wall / 5:.2f} of the target")


if __name__ == "__main__":
    main()
