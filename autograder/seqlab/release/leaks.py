"""Looking for the course's secrets in files that are about to be released."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from seqcheck.core.suite import PUBLIC_SEED
from seqlab.core.files import read_text, read_tree
from seqlab.course.folder import Course
from seqlab.course.stubs import BEGIN, definitions, solution_blocks

_TELLING = 100  # Characters of solution code in a row that do not coincide by chance.
_WHOLE = 40  # And the least for a block that is shorter than that.


def find_leaks(course: Course, files: Mapping[str, bytes]) -> Iterator[str]:
    """Whole secret files, runs of lines from any assignment's answers, markers and the seed."""
    secret = {
        _squeeze(data.decode(errors="replace")): name for name, data in read_tree(course.root / "solutions").items()
    }
    passages = _secret_passages(course)
    for name, content in files.items():
        text = _squeeze(content.decode(errors="replace"))
        if name.startswith("seqcheck/") or len(text) < _WHOLE // 2:
            continue
        if text in secret:
            yield f"{name} is a copy of solutions/{secret[text]}"
        elif place := next((place for passage, place in passages.items() if passage in text), None):
            yield f"{name} holds the answer at {place}"
        elif _squeeze(BEGIN) in text:
            yield f"{name} holds a solution marker, but is not a module of any exercise"
        elif course.seed != PUBLIC_SEED and len(course.seed) >= 16 and course.seed in text:
            yield f"{name} holds the private seed"


def _secret_passages(course: Course) -> dict[str, str]:
    """With their places. An answer that the course gives is no secret, unless it is also part of one that it sets."""
    in_force, skipped, given = {}, {}, set()
    for name in course.all_names:
        selection = course.selection(name) if name in course.settings.assignments else None
        for path in sorted((course.root / "solutions" / name).glob("*.py")):
            for owner, passage, line in _passages(path):
                place = f"{path.relative_to(course.root)}:{line}"
                if not selection or owner not in selection.kept.skipped:
                    in_force[passage] = f"{place}, in {owner}" if owner else place
                elif owner in course.tailoring(name).give:
                    given.add(passage)
                else:
                    skipped[passage] = place
    return {passage: place for passage, place in skipped.items() if passage not in given} | in_force


def _passages(path: Path) -> Iterator[tuple[str, str, int]]:
    """Each telling run of solution code, with the name of its definition and its first line."""
    text = read_text(path)
    lines = [_squeeze(line) for line in text.splitlines()]
    for begin, end in solution_blocks(text, path):
        owner = next((name for name, span in definitions(text).items() if span.start < begin <= span.stop), "")
        for start in range(begin, end - 1):
            passage = ""
            for line in lines[start : end - 1]:
                passage += line if len(passage) < _TELLING else ""
            if len(passage) >= (_WHOLE if start == begin else _TELLING):
                yield owner, passage, start + 1


def _squeeze(text: str) -> str:
    return "".join(text.split())
