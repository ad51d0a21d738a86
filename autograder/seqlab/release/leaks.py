"""Looking for the course's secrets in files that are about to be released."""

from collections.abc import Iterator, Mapping

from seqcheck.core.suite import PUBLIC_SEED
from seqlab.core.files import read_text, read_tree
from seqlab.course.folder import Course
from seqlab.course.stubs import BEGIN, solution_blocks

_TELLING = 100  # Characters of solution code in a row that do not coincide by chance.
_WHOLE = 40  # And the least for a block that is shorter than that.


def find_leaks(course: Course, files: Mapping[str, bytes]) -> Iterator[str]:
    """Whole secret files, runs of lines from any assignment's answers, markers and the seed."""
    secret = {
        _squeeze(data.decode(errors="replace")): name for name, data in read_tree(course.root / "solutions").items()
    }
    passages = dict(_passages(course))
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


def _passages(course: Course) -> Iterator[tuple[str, str]]:
    for path in sorted(path for name in course.names for path in (course.root / "solutions" / name).glob("*.py")):
        text = read_text(path)
        lines = [_squeeze(line) for line in text.splitlines()]
        for begin, end in solution_blocks(text, path):
            for start in range(begin, end - 1):
                passage = ""
                for line in lines[start : end - 1]:
                    passage += line if len(passage) < _TELLING else ""
                if len(passage) >= (_WHOLE if start == begin else _TELLING):
                    yield passage, f"{path.relative_to(course.root)}:{start + 1}"


def _squeeze(text: str) -> str:
    return "".join(text.split())
