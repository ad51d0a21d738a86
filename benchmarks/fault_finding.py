"""What the grader makes of wrong answers: the lines that it shows, its hints, its scores and what they cost.

    python benchmarks/fault_finding.py answers benchmarks/answers/unseen
    python benchmarks/fault_finding.py refactory programs.zip --sample 100

Answers are in the form that `sample_answers.py` reads. A hint is counted as right, vague or misleading by its label in
`hints.toml` beside them, and one that has no label there is listed. The Refactory programs are graded as a course
with the set's own tests and reference.
"""

import argparse
import json
import random
import re
import statistics
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from clock import cpu_seconds
from refactory_course import write_course
from sample_answers import Answer, read_answers, whole_course
from scipy.stats import spearmanr

from seqlab.core.exercise_result import ExerciseResult
from seqlab.course.folder import Course
from seqlab.course.settings import NO_LADDER
from seqlab.grading.grader import Grader
from seqlab.intake.submission import Submission


@dataclass(frozen=True)
class Graded:
    answer: Answer
    result: ExerciseResult
    faulty: frozenset[int]
    seconds: float  # Of CPU, beyond those of its tests and its public cases.

    @property
    def name(self) -> str:
        return f"{self.answer.assignment}/{self.answer.name}"

    @property
    def share(self) -> float:
        return self.result.score / self.result.max_score

    @property
    def lines(self) -> str:
        shown = self.result.location.lines if self.result.location else []
        return "found" if self.faulty.intersection(shown) else "WRONG" if shown else "-"


def count(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / max(len(flags), 1):.0%})"


def timed(grader: Grader, submission: Submission) -> tuple[ExerciseResult, float]:
    start = cpu_seconds()
    result = grader.grade(submission)
    return next(exercise for exercise in result.exercises if exercise.name in grader.names), cpu_seconds() - start


def grade_all(course: Course, answers: list[Answer], with_costs: bool) -> Iterator[Graded]:
    for name, group in groupby(answers, lambda answer: answer.assignment):
        with Grader.for_own_code(course.assignment(name)) as grader:
            ladder = grader.near_miss
            for answer in group:
                hand_in, grader.names = answer.hand_in(grader.assignment), [answer.exercise]
                result, seconds = timed(grader, hand_in.submission)
                if with_costs:  # Again, since what a judge records of the reference is paid once for a class.
                    seconds = timed(grader, hand_in.submission)[1]
                    grader.search, grader.near_miss = False, NO_LADDER
                    seconds -= timed(grader, hand_in.submission)[1]
                    grader.search, grader.near_miss = True, ladder
                yield Graded(answer, result, hand_in.faulty, seconds)


def report_lines_and_hints(honest: list[Graded], labels: dict[str, dict[str, str]]) -> None:
    found, wrong = ([graded.lines == verdict for graded in honest] for verdict in ("found", "WRONG"))
    print(f"A faulty line is shown: {count(found)}. Only wrong lines: {count(wrong)}.")
    hinted = [graded for graded in honest if graded.result.hint]
    verdicts = {graded.name: labels.get(graded.name, {}).get(graded.result.hint or "") for graded in hinted}
    for verdict in ("right", "vague", "misleading"):
        print(f"Hints that are {verdict}: {count([verdicts.get(graded.name) == verdict for graded in honest])}.")
    print(f"Hints with no label: {sum(verdict is None for verdict in verdicts.values())}.")


def report_scores(honest: list[Graded], games: list[Graded]) -> None:
    if marked := [graded for graded in honest if "ta" in graded.answer.labels]:
        ours, marks = [graded.share for graded in marked], [float(graded.answer.labels["ta"]) for graded in marked]
        gap = statistics.mean(abs(share - mark) for share, mark in zip(ours, marks))
        print(f"Mean share: {statistics.mean(ours):.0%}, where the marks give {statistics.mean(marks):.0%}.")
        print(f"Mean gap: {gap:.3f}. Rank correlation: {spearmanr(ours, marks).statistic:.2f}.")
    print(f"At 0 with no review: {count([not graded.share and not graded.result.review for graded in honest])}.")
    print(f"Sent for review: {count([graded.result.review for graded in honest])}.")
    if shares := [graded.share for graded in games]:
        print(f"{len(games)} games earn {statistics.mean(shares):.0%}, and the best of them {max(shares):.0%}.")


def measure_answers(course: Course, paths: list[Path], with_costs: bool, dump: Path | None) -> None:
    everything = []
    for graded in grade_all(course, read_answers(paths), with_costs):
        everything.append(graded)
        result, labels = graded.result, graded.answer.labels
        evidence = result.location.evidence if result.location else ""
        print(f"{graded.name[:48]:48} {labels['kind']:7} {graded.lines:5} {evidence:10} ", end="")
        print(
            f"{labels.get('ta', ''):4} {graded.share:4.2f} {'review' * result.review:6} {graded.seconds:4.1f} s",
            flush=True,
        )
    games = [graded for graded in everything if graded.answer.labels["kind"] == "game"]
    honest = [graded for graded in everything if graded not in games and graded.result.status != "passed"]
    files = [path / "hints.toml" for path in paths if (path / "hints.toml").exists()]
    report_lines_and_hints(honest, {k: v for file in files for k, v in tomllib.loads(file.read_text("utf-8")).items()})
    report_scores(honest, games)
    print(f"Wrong by their label, but pass every test: {len(everything) - len(games) - len(honest)}.")
    if with_costs:
        costs = [graded.seconds for graded in honest]
        print(f"CPU seconds that the search adds: mean {statistics.mean(costs):.2f}, most {max(costs):.1f}.")
    if dump:
        rows = [
            {"name": g.name, "lines": g.lines, **g.answer.labels, "result": g.result.model_dump()} for g in everything
        ]
        dump.write_text(json.dumps(rows), "utf-8")


def measure_refactory(archive: Path, sample: int, seed: int) -> None:
    with zipfile.ZipFile(archive) as zipped, tempfile.TemporaryDirectory() as folder:
        course = write_course(zipped, Path(folder))
        wrong = sorted(name for name in zipped.namelist() if re.search(r"/wrong/.*\.py$", name))
        chosen = sorted(random.Random(seed).sample(wrong, min(sample, len(wrong))))
        located, repaired, cost, failures = [], [], 0.0, 0
        for name in course.names:
            with Grader.for_own_code(course.assignment(name)) as grader:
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
    print(f"Of the programs that fail, a location: {count(located)}. A checked repair: {count(repaired)}.")
    print(f"CPU seconds for a failed exercise, its tests included: mean {cost / failures:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=["answers", "refactory"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--costs", action="store_true", help="also time the search, which takes three times as long")
    parser.add_argument("--dump", type=Path, metavar="FILE", help="write each answer's result as JSON")
    args = parser.parse_args()
    if args.set == "answers":
        with whole_course() as course:
            measure_answers(course, args.paths, args.costs, args.dump)
    else:
        measure_refactory(args.paths[0], args.sample, args.seed)


if __name__ == "__main__":
    main()
