"""The strict F1 of hw5's right and wrong versions of `best_tagger` over many languages, beside its bars."""

import argparse
import runpy
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from seqlab.course.folder import Course
from seqlab.course.mistakes import read_alternatives, read_mistakes
from seqlab.course.tailoring import Tailoring

ROOT = Path(__file__).resolve().parent.parent
HW, EXERCISE, MODULE = "hw5_ner", "best_tagger", "contest"


def versions() -> dict[str, str]:
    """The text of the module in the reference, in each alternative and with each catalogued mistake."""
    course = Course(ROOT)
    course.settings.assignments[HW] = Tailoring(extra=[EXERCISE])
    assignment = course.assignment(HW)
    sys.path[:0] = dict.fromkeys(str(assignment.reference_path(module).parent) for module in assignment.reference)
    right = {"reference": assignment.reference} | read_alternatives(assignment)
    wrong = {mistake.id: mistake.text for mistake in read_mistakes(assignment) if mistake.exercise == EXERCISE}
    return {style: modules[MODULE] for style, modules in right.items() if MODULE in modules} | wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the versions to score (default: all)")
    parser.add_argument("--languages", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    sys.path.append(str(ROOT / "assignments" / HW))
    practice = runpy.run_module("practice")
    seeds = range(options.first_seed, options.first_seed + options.languages)
    print("Bars:", practice["BARS"])
    for name, text in versions().items():
        if options.names and name not in options.names:
            continue
        module: dict[str, Any] = {}
        exec(text, module)
        start = time.process_time()
        try:
            scores = [practice["score"](module[EXERCISE], seed) for seed in seeds]
        except AssertionError as error:
            print(f"{name:32} {error}"[:100])
            continue
        spread = (
            f"mean {statistics.mean(scores):4.1f}, sd {statistics.pstdev(scores):.1f}, {min(scores)} to {max(scores)}"
        )
        print(f"{name:32} {spread}; {(time.process_time() - start) / len(seeds):.1f} s a language", flush=True)


if __name__ == "__main__":
    main()
