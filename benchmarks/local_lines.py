"""The lines that a local check shows, and the fit of the weights in `seqcheck.explain.suspiciousness`.

    python benchmarks/local_lines.py benchmarks/answers/unseen
    python benchmarks/local_lines.py benchmarks/answers/development --fit

Each answer goes through `explain` as on a student's machine, with the public cases and no confirmation. The fit is a
conditional logit: it finds the weights under which the statements marked `# BUG` hold the most odds. Its figures come
from five-fold cross-validation, with the answers that have no patch, since only those are pointed at by their odds.
"""

import argparse
import json
import multiprocessing
import sys
import time
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from unittest import mock

import numpy as np
from fault_finding import count
from sample_answers import Answer, read_answers, whole_course
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from seqcheck.explain.cases import read_cases
from seqcheck.explain.checkpoints import read_declarations
from seqcheck.explain.explanation import MOST_LINES, explain
from seqcheck.explain.suspiciousness import Suspects
from seqcheck.runner.guards import OutOfTime, capped_output, time_limit
from seqcheck.source.folder import read_sources
from seqcheck.source.loader import Loader
from seqcheck.source.program import Program
from seqlab.course.folder import Course
from seqlab.grading.grader import Grader

_PENALTY, _FOLDS = 0.5, 5  # On the squares of the weights.


@dataclass(frozen=True)
class Explained:
    name: str
    faulty: list[int]
    shown: list[int]
    patched: list[int]
    signs: list[tuple[int, dict[str, float]]]  # For each statement, with its line.
    seconds: float


def explain_all(root: Path, name: str, answers: list[Answer]) -> list[Explained]:
    """One assignment's answers. It takes a process of its own, since assignments share the names of modules."""
    assignment = Course(root).assignment(name)
    manifest, public = assignment.manifest, assignment.public
    with Grader.for_own_code(assignment) as grader:
        keys = grader.keys(sorted({answer.exercise for answer in answers}))
    sys.path[:0] = map(str, [public / "tests", public, public.parent / "common"])
    cases, declared, found = read_cases(public, manifest), read_declarations(public), []
    for answer in answers:
        hand_in, exercise = answer.hand_in(assignment), answer.exercise
        loader = Loader(Program(hand_in.submission.modules, read_sources(public / "tests" / "stand_ins")), manifest)
        loader.libraries.update(assignment.given)
        loader.install()
        start = time.process_time()
        with mock.patch.object(Suspects, "odds", autospec=True, side_effect=Suspects.odds) as odds, capped_output():
            try:
                with time_limit(manifest.limits.search):
                    __import__(answer.module)
                    explanation = explain(loader, exercise, cases[exercise], keys[exercise], declared)
            except OutOfTime:
                found.append(Explained(answer.name, sorted(hand_in.faulty), [], [], [], time.process_time() - start))
                continue
        weighed = [call.args[0] for call in odds.call_args_list[-1:]]
        signs = [(each.line_of(s)[1], dict(signs)) for each in weighed for s, signs in each.signs.items()]
        shown = [line for _, line in explanation.places]
        patched = [line for patch in [explanation.typos, *explanation.patches] for _, line in patch.places]
        seconds = time.process_time() - start
        found.append(Explained(f"{name}/{answer.name}", sorted(hand_in.faulty), shown, patched, signs, seconds))
    return found


def fit(found: list[Explained]) -> None:
    usable = [each for each in found if any(line in each.faulty for line, _ in each.signs)]
    names = sorted({name for each in usable for _, signs in each.signs for name in signs})
    tables = [np.array([[signs.get(name, 0) for name in names] for _, signs in each.signs], float) for each in usable]
    marks = [np.array([line in each.faulty for line, _ in each.signs]) for each in usable]

    def weights_from(chosen: list[int]) -> np.ndarray:
        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = _PENALTY * weights @ weights, 2 * _PENALTY * weights
            for table, is_faulty in ((tables[n], marks[n]) for n in chosen):
                scores = table @ weights
                value += logsumexp(scores) - logsumexp(scores[is_faulty])
                gradient = gradient + softmax(scores) @ table - softmax(scores[is_faulty]) @ table[is_faulty]
            return value, gradient

        return np.array(minimize(loss, np.zeros(len(names)), jac=True).x)

    held_out = []
    for fold in range(_FOLDS):
        weights = weights_from([n for n in range(len(usable)) if n % _FOLDS != fold])
        for n in (n for n in range(fold, len(usable), _FOLDS) if not usable[n].patched):
            odds = softmax(tables[n] @ weights)
            top = np.argsort(-odds)[:MOST_LINES]
            held_out.append((odds[top].sum(), bool(marks[n][top].any())))
    for least in (0, 0.5, 0.6, 0.7, 0.8, 0.9):
        print(f"Lines with {least:.0%} of the odds are right: {count([hit for p, hit in held_out if p >= least])}.")
    print(json.dumps(dict(zip(names, weights_from(list(range(len(usable)))).round(1).tolist())), indent=4))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--dump", type=Path, metavar="FILE", help="write each answer's lines and signs as JSON")
    args = parser.parse_args()
    answers = [answer for answer in read_answers(args.paths) if answer.labels["kind"] != "game"]
    with whole_course() as course, multiprocessing.get_context("spawn").Pool(2, maxtasksperchild=1) as pool:
        tasks = [(course.root, name, list(group)) for name, group in groupby(answers, lambda a: a.assignment)]
        found = [each for part in pool.starmap(explain_all, tasks, chunksize=1) for each in part]
    hits = [bool(set(each.shown) & set(each.faulty)) for each in found]
    misses = [bool(each.shown) and not hit for each, hit in zip(found, hits)]
    print(f"A faulty line is shown: {count(hits)}. Only wrong lines: {count(misses)}.")
    print(f"A patch: {count([bool(each.patched) for each in found])}.", end=" ")
    print(f"CPU seconds for `explain`: mean {np.mean([each.seconds for each in found]):.2f}.")
    if args.dump:
        args.dump.write_text(json.dumps(list(map(asdict, found))), "utf-8")
    if args.fit:
        fit(found)


if __name__ == "__main__":
    main()
