"""How well `seqlab compare` and copydetect rank planted copies, and how its time grows with the class.

    python benchmarks/compare.py --refactory DIR    DIR holds question_1 to question_5 of the Refactory data set
    python benchmarks/compare.py --mixed hw1_spans  A class that is put together from the course's own solutions
    python benchmarks/compare.py --speed 300 3000

A copy is found if it and its source rank above every pair that was not planted.
"""

import argparse
import ast
import io
import random
import resource
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

from compare_disguises import DESIGNED_FOR, UNFORESEEN, disguised

from seqlab.core.files import write_tree
from seqlab.core.result import RESULT, Result
from seqlab.course.folder import Assignment, Course
from seqlab.course.mistakes import read_alternatives, read_mistakes
from seqlab.course.stubs import definition, definitions, with_definition
from seqlab.integrity.compare import compare
from seqlab.integrity.fingerprints import Fingerprinter, Work
from seqlab.integrity.ranking import Ranking
from seqlab.marks.graded import read_graded

Files = dict[str, str]
QUESTIONS = [
    ["search"],
    ["unique_day", "unique_month", "contains_unique_day"],
    ["remove_extras"],
    ["sort_age"],
    ["top_k"],
]
COPIES = 20
HALF = "half of the files, renamed"


def refactory_assignment(folder: Path) -> Assignment:
    """The five questions as one assignment."""
    files, manifest = {"seqlab.toml": "format = 1\n"}, 'format = 1\ntitle = "Refactory"\n'
    for number, names in enumerate(QUESTIONS, 1):
        stubs = [f"def {name}():\n    ### BEGIN SOLUTION\n    pass\n    ### END SOLUTION\n" for name in names]
        files[f"solutions/hw/q{number}.py"] = "".join(stubs)
        manifest += "".join(f'[[exercises]]\nname = "{name}"\nmodule = "q{number}"\npoints = 1\n' for name in names)
    write_tree(folder, {n: text.encode() for n, text in (files | {"assignments/hw/assignment.toml": manifest}).items()})
    return Course(folder).assignment("hw")


def refactory_class(data: Path, size: int, rng: random.Random) -> list[Files]:
    """Each student has one right program for each question. No program is used twice."""
    students: list[Files] = [{} for _ in range(size)]
    for number in range(1, len(QUESTIONS) + 1):
        paths = rng.sample(sorted(data.glob(f"question_{number}/code/correct/*.py")), size)
        for student, path in zip(students, paths):
            student[f"q{number}.py"] = path.read_text()
    return students


def mixed_class(assignment: Assignment, size: int, rng: random.Random) -> list[Files]:
    """Each function is the reference's, an alternative's or a catalogued mistake's, drawn on its own."""
    styles, mistakes = [assignment.reference, *read_alternatives(assignment).values()], read_mistakes(assignment)
    students = []
    for _ in range(size):
        files = dict(assignment.stubs)
        for exercise in assignment.manifest.exercises:
            name, module = exercise.name, exercise.module
            right = [style[module] for style in styles if name in definitions(style.get(module, ""))]
            wrong = [mistake.text for mistake in mistakes if mistake.exercise == name]
            text = rng.choice(wrong if wrong and rng.random() < 0.15 else right)
            code = definition(text, name)
            helpers = [each for each in definitions(text) if each in code and f"def {each}(" not in files[module]]
            files[module] = _exchanged(files[module], name, code) + "".join(definition(text, h) for h in helpers)
        students.append({f"{module}.py": text for module, text in files.items()})
    return students


def _exchanged(text: str, name: str, code: str) -> str:
    return with_definition(text, name, ast.unparse(ast.parse(code)))


def planted(assignment: Assignment, sources: list[Files], spare: list[Files], kind: str, seed: int) -> list[Files]:
    rng, names = random.Random(seed), [exercise.name for exercise in assignment.manifest.exercises]
    copies = []
    for source, own in zip(sources, spare):
        taken = rng.sample(sorted(source), (len(source) + 1) // 2) if kind == HALF else source
        disguise = "renamed and reordered" if kind == HALF else kind
        copies.append(own | {file: disguised(source[file], disguise, names, rng) for file in taken})
    return copies


def found_by_seqlab(assignment: Assignment, students: list[Files], copies: list[Files]) -> int:
    works = [Work(str(number), files) for number, files in enumerate(students + copies)]
    for count, pair in enumerate(Ranking(works, Fingerprinter(assignment)).pairs()):
        if int(pair.other.name) - int(pair.work.name) != len(students):
            return count
    return len(copies)


def copydetect_finder(assignment: Assignment, students: list[Files], k: int) -> Callable[[list[Files]], Counter[str]]:
    """Counts for each of three ways to rank by what copydetect reports. It is given the stubs as boilerplate."""
    from copydetect import CodeFingerprint, compare_files

    def fingerprint(files: Files, given: list[int]) -> CodeFingerprint:
        return CodeFingerprint("work.py", k, 1, given, fp=io.StringIO("\n".join(files.values())))

    def scores(first: CodeFingerprint, second: CodeFingerprint) -> dict[str, float]:
        tokens, shares, _ = compare_files(first, second)
        return {f"k={k} tokens": tokens, f"k={k} larger share": max(shares), f"k={k} smaller share": min(shares)}

    given = list(fingerprint(assignment.stubs, []).hashes)
    prints = [fingerprint(files, given) for files in students]
    honest = [scores(*pair) for pair in combinations(prints, 2)]
    bar = {way: max(each[way] for each in honest) for way in honest[0]}

    def found(copies: list[Files]) -> Counter[str]:
        pairs = [scores(source, fingerprint(files, given)) for source, files in zip(prints, copies)]
        return Counter(way for each in pairs for way in bar if each[way] > bar[way])

    return found


def measure_ranking(assignment: Assignment, draw: Callable[[random.Random], list[Files]], seeds: list[int]) -> None:
    kinds = [*DESIGNED_FOR, HALF, *UNFORESEEN]
    ours, theirs = Counter[str](), {kind: Counter[str]() for kind in kinds}
    for seed in seeds:
        drawn = draw(random.Random(seed))
        students, spare = drawn[:-COPIES], drawn[-COPIES:]
        finders = [copydetect_finder(assignment, students, k) for k in (25, 12)]
        for kind in kinds:
            copies = planted(assignment, students, spare, kind, seed)
            ours[kind] += found_by_seqlab(assignment, students, copies)
            for finder in finders:
                theirs[kind] += finder(copies)
    print(f"Of {COPIES * len(seeds)} copies: found by seqlab, and by copydetect at its best setting for that row")
    for kind in kinds:
        way, count = (theirs[kind].most_common(1) or [("", 0)])[0]
        print(f"{kind:30} {ours[kind]:4} {count:4}  {way}")


def measure_speed(assignment: Assignment, sizes: list[int], folder: Path) -> None:
    drawn, seconds = mixed_class(assignment, 100, random.Random(0)), []
    for size in sizes:
        rng, out = random.Random(size), folder / str(size)
        for number in range(size):
            code = {file: f"code/{file}" for file in drawn[0]}
            result = Result(assignment=assignment.name, student=f"s{number}", score=0, max_score=0, code=code)
            files = {f"code/{file}": rng.choice(drawn)[file].encode() for file in drawn[0]}
            write_tree(out / result.student, files | {RESULT: result.model_dump_json().encode()})
        start = time.process_time()
        compare(read_graded(out), assignment)
        seconds.append(time.process_time() - start)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{size} hand-ins: {seconds[-1]:.1f} CPU s, {seconds[-1] / seconds[0]:.1f} times the first; {peak} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--refactory", type=Path, metavar="DIR")
    task.add_argument("--mixed", metavar="HW")
    task.add_argument("--speed", type=int, nargs="+", metavar="SIZE")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="One class is drawn for each.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.refactory:
            assignment = refactory_assignment(Path(scratch))
            measure_ranking(assignment, lambda rng: refactory_class(options.refactory, 140, rng), options.seeds)
        elif options.mixed:
            assignment = Course.bundled().assignment(options.mixed)
            measure_ranking(assignment, lambda rng: mixed_class(assignment, 60, rng), options.seeds)
        else:
            measure_speed(Course.bundled().assignment("hw1_spans"), options.speed, Path(scratch))


if __name__ == "__main__":
    main()
