"""How often grading finds the faulty line, and what that costs.

    python benchmarks/fault_finding.py bugs FOLDER...        # FOLDER/HW/NAME.py, with `# BUG` on the faulty lines
    python benchmarks/fault_finding.py refactory programs.zip --sample 100

A bug's first line reads `# module=crf.py exercise=viterbi bugs=1 kind=slip`. Its code, without comments, is added to
the end of that reference module. The Refactory programs are graded as a course with the set's own tests and reference.
"""

import argparse
import random
import re
import statistics
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from clock import cpu_seconds
from refactory_course import write_course

from seqlab.core.exercise_result import ExerciseResult
from seqlab.course.folder import Course
from seqlab.course.near_miss import NearMiss
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission


def share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / max(len(flags), 1):.0%})"


def graded_bugs(
    paths: list[Path], search: bool
) -> Iterator[tuple[Path, dict[str, str], set[int], ExerciseResult, float]]:
    for name in sorted({path.parent.name for path in paths}):
        assignment = Course.bundled().assignment(name)
        with Grader.for_own_code(assignment) as grader:
            grader.near_miss, grader.search = NearMiss(one_edit=0.6, two_edits=0.4) if search else NearMiss(), search
            grader.start()
            warm = set[str]()
            for path in (path for path in paths if path.parent.name == name):
                lines = path.read_text("utf-8").splitlines()
                labels = dict(re.findall(r"(\w+)=(\S+)", lines[0].partition(" bug=")[0]))
                module = labels["module"].removesuffix(".py")
                above = assignment.reference[module].count("\n")
                faulty = {above + number for number, line in enumerate(lines, 1) if "# BUG" in line}
                code = "\n".join(re.sub(r"^#.*|\s+# BUG.*", "", line) for line in lines)
                texts = assignment.reference | {module: f"{assignment.reference[module]}{code}\n"}
                grader.names, submission = [labels["exercise"]], Submission.of_texts(path.stem, texts)
                if labels["exercise"] not in warm:  # What a judge records of the reference is paid once for a class.
                    warm.add(labels["exercise"])
                    grader.grade(submission)
                start = cpu_seconds()
                result = grader.grade(submission)
                (exercise,) = (exercise for exercise in result.exercises if exercise.name == labels["exercise"])
                yield path, labels, faulty, exercise, cpu_seconds() - start


def measure_bugs(paths: list[Path], search: bool) -> None:
    hits, misses, named, costs, kept = [], [], [], [], defaultdict(list)
    for path, labels, faulty, exercise, seconds in graded_bugs(paths, search):
        shown = set(exercise.location.lines) if exercise.location else set()
        hits.append(bool(shown & faulty))
        misses.append(bool(shown) and not shown & faulty)
        named.append(bool(exercise.hint))
        costs.append(seconds)
        kept[labels["kind"]].append(exercise.score / exercise.max_score)
        verdict = "found" if hits[-1] else "WRONG" if misses[-1] else "-"
        evidence = exercise.location.evidence if exercise.location else ""
        print(f"{path.stem[:36]:36} {labels['kind']:4} {labels['bugs']} {verdict:5} {evidence:10} ", end="")
        print(
            f"{kept[labels['kind']][-1]:4.0%} {seconds:4.1f} s  {exercise.mistake or (exercise.hint or '')[:50]}",
            flush=True,
        )
    print(f"A faulty line: {share(hits)}. Only wrong lines: {share(misses)}. A hint: {share(named)}.")
    print("Points kept:", ", ".join(f"{kind} {statistics.mean(shares):.0%}" for kind, shares in sorted(kept.items())))
    print(
        f"CPU seconds for a failed exercise, with its tests: mean {statistics.mean(costs):.1f}, most {max(costs):.1f}"
    )


def measure_refactory(archive: Path, sample: int, seed: int, search: bool) -> None:
    with zipfile.ZipFile(archive) as zipped, tempfile.TemporaryDirectory() as folder:
        course = write_course(zipped, Path(folder))
        wrong = sorted(name for name in zipped.namelist() if re.search(r"/wrong/.*\.py$", name))
        chosen = sorted(random.Random(seed).sample(wrong, min(sample, len(wrong))))
        located, repaired, cost, failures = [], [], 0.0, 0
        for name in course.names:
            with Grader.for_own_code(course.assignment(name)) as grader:
                grader.search = search
                grader.start()
                for path in (path for path in chosen if name in path):
                    start = cpu_seconds()
                    result = grader.grade(Submission.of_texts("", {"work": zipped.read(path).decode()}))
                    failed = [exercise for exercise in result.exercises if exercise.status not in ("passed", "missing")]
                    if failed:
                        evidence = [exercise.location.evidence if exercise.location else "-" for exercise in failed]
                        located.append(set(evidence) != {"-"})
                        repaired.append("repair" in evidence)
                        cost, failures = cost + cpu_seconds() - start, failures + len(failed)
                        print(Path(path).name, *evidence, flush=True)
    print(f"Of the programs that fail, a location: {share(located)}. A checked repair: {share(repaired)}.")
    print(f"CPU seconds for a failed exercise, its tests included: mean {cost / failures:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=["bugs", "refactory"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-search", action="store_true", help="to see what the tests alone cost and give")
    args = parser.parse_args()
    if args.set == "bugs":
        files = [file for path in args.paths for file in (sorted(path.rglob("*.py")) if path.is_dir() else [path])]
        measure_bugs(files, not args.no_search)
    else:
        measure_refactory(args.paths[0], args.sample, args.seed, not args.no_search)


if __name__ == "__main__":
    main()
