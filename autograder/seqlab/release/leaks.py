"""Looking for the course's secrets in files that are about to be released."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from seqcheck.core.suite import PUBLIC_SEED
from seqlab.core.files import read_text, read_tree
from seqlab.course.folder import Course
from seqlab.course.stubs import BEGIN, definitions, solution_blocks

_TELLING = 100  # Characters of solution code in a row that do not coincide by chance.
_WHOLE = 40  # And the least for a block that is shorter than that.
_MOST = 0.75  # With this share of an answer in hand, a student has little left to write.


def find_leaks(course: Course, files: Mapping[str, bytes]) -> Iterator[str]:
    """Whole secret files, runs of lines from any assignment's answers, markers and the seed."""
    secret = {
        _squeeze(data.decode(errors="replace")): name for name, data in read_tree(course.root / "solutions").items()
    }
    passages = _secret_passages(course)
    for name, content in files.items():
        text = _squeeze(content.decode(errors="replace"))
        if len(text) < _WHOLE // 2:
            continue
        if text in secret:
            yield f"{name} is a copy of solutions/{secret[text]}"
        elif place := next((place for passage, place in passages.items() if passage in text), None):
            yield f"{name} holds the answer at {place}"
        elif _squeeze(BEGIN) in text:
            yield f"{name} holds a solution marker, but is not a module of any exercise"
        elif course.seed != PUBLIC_SEED and len(course.seed) >= 16 and course.seed in text:
            yield f"{name} holds the private seed"


@dataclass(frozen=True)
class _Answer:
    """The code between one pair of markers."""

    owner: str  # The definition that it is in, if any.
    path: Path
    first_line: int
    lines: list[str]  # Without white space.

    def passages(self) -> Iterator[tuple[str, int]]:
        """Each telling run of lines, with the number of its first."""
        for start in range(len(self.lines)):
            passage = ""
            for line in self.lines[start:]:
                passage += line if len(passage) < _TELLING else ""
            if len(passage) >= (_TELLING if start else _WHOLE):
                yield passage, self.first_line + start

    def is_mostly_in(self, code: str) -> bool:
        lines = [line for line in self.lines if not line.startswith("#")]
        return sum(len(line) for line in lines if line in code) > _MOST * sum(map(len, lines))


def _secret_passages(course: Course) -> dict[str, str]:
    """With their places. What the course gives is no secret, unless it is most of an answer that the course sets."""
    in_force, skipped, given = [], [], []
    for name in course.all_names:
        left_out = course.selection(name).kept.skipped if name in course.settings.assignments else []
        for path in sorted((course.root / "solutions" / name).glob("*.py")):
            for answer in _answers(path):
                if answer.owner not in left_out:
                    in_force.append(answer)
                elif answer.owner in course.tailoring(name).give:
                    given.append("".join(answer.lines))
                else:
                    skipped.append(answer)
    places = {}
    for answer in skipped + in_force:
        is_given_away = answer in in_force and any(map(answer.is_mostly_in, given))
        for passage, line in answer.passages():
            if is_given_away or not any(passage in code for code in given):
                place = f"{answer.path.relative_to(course.root)}:{line}"
                places[passage] = f"{place}, in {answer.owner}" if answer.owner else place
    return places


def _answers(path: Path) -> Iterator[_Answer]:
    text = read_text(path)
    lines = [_squeeze(line) for line in text.splitlines()]
    for begin, end in solution_blocks(text, path):
        owner = next((name for name, span in definitions(text).items() if span.start < begin <= span.stop), "")
        yield _Answer(owner, path, begin + 1, lines[begin : end - 1])


def _squeeze(text: str) -> str:
    return "".join(text.split())
