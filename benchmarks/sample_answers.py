"""Sample answers: small files that each turn the reference hand-in into a wrong, unfinished or odd one.

An answer is stored as `HW/NAME.py`. Its first line is a header, in which `bug` comes last and takes the rest:

    # module=hmm.py exercise=viterbi bugs=1 kind=slip ta=0.7 bug=the path is never reversed

The code below it takes the place of the definition that `exercise` names, and need not parse. Any other definition
of that module which it repeats is replaced too. A class that extends the right one, `class CRF(CRF)`, goes after it.
`# BUG` ends each faulty line. The grader sees no comment of the file.
"""

import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from seqlab.course.folder import Assignment, Course
from seqlab.course.stubs import definitions
from seqlab.intake.submission import Submission

_DEFINED_NAME = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
_STRING_OR_COMMENT = re.compile(r"""("{3}[\s\S]*?"{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|[ \t]*#.*""")


@dataclass(frozen=True)
class HandIn:
    """The reference solution with one answer in it."""

    name: str
    texts: dict[str, str]  # By module.
    offset: int  # Line n of the answer's file is line n + offset of its module.
    faulty: frozenset[int]  # The marked lines, as the module counts them.

    @property
    def submission(self) -> Submission:
        return Submission.of_texts(self.name, self.texts)


@dataclass(frozen=True)
class Answer:
    name: str
    assignment: str
    module: str  # Without ".py".
    exercise: str
    labels: dict[str, str]  # All of the header, such as `kind` and `ta`.
    lines: list[str]  # As in the file, with the header and the comments.

    @staticmethod
    def read(path: Path) -> "Answer":
        lines = path.read_text("utf-8").splitlines()
        fields, _, bug = lines[0].partition(" bug=")
        labels = dict(re.findall(r"(\w+)=(\S+)", fields)) | {"bug": bug}
        if not labels.keys() >= {"module", "exercise"}:
            raise ValueError(f"{path}: the first line must give module= and exercise=")
        module = labels["module"].removesuffix(".py")
        return Answer(path.stem, path.parent.name, module, labels["exercise"], labels, lines)

    @property
    def code(self) -> str:
        """Without comments, and with each line in its place."""
        return _STRING_OR_COMMENT.sub(lambda match: match[1] or "", "\n".join(self.lines)) + "\n"

    def hand_in(self, assignment: Assignment) -> HandIn:
        reference = assignment.reference[self.module]
        places = definitions(reference)
        replaced = {self.exercise, *_DEFINED_NAME.findall(self.code)} & places.keys()
        replaced -= set(re.findall(r"^class +(\w+)\(\1\)", self.code, re.MULTILINE))

        lines = reference.splitlines(keepends=True)
        for name in replaced:
            lines[places[name]] = [""] * len(lines[places[name]])
        end = places[self.exercise].stop
        above, below = "".join(lines[:end]), "".join(lines[end:])

        offset = above.count("\n")
        faulty = frozenset(offset + number for number, line in enumerate(self.lines, 1) if "# BUG" in line)
        return HandIn(self.name, assignment.reference | {self.module: above + self.code + below}, offset, faulty)


def read_answers(paths: Iterable[Path]) -> list[Answer]:
    """The answers in these files, or in the `HW/` folders at or below these folders, by assignment."""
    files = [file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path])]
    answers = [Answer.read(file) for file in files]
    return sorted(answers, key=lambda answer: (answer.assignment, answer.name))


@contextmanager
def whole_course() -> Iterator[Course]:
    """A copy of the bundled course with its optional exercises on, since there are answers to those too."""
    bundled, settings = Course.bundled(), ["format = 1"]
    for name in bundled.all_names:
        optional = [exercise.name for exercise in bundled.selection(name).whole.exercises if exercise.optional]
        settings += [f"[assignments.{name}]", f"extra = {json.dumps(optional)}"]
    with tempfile.TemporaryDirectory() as folder:
        for side in ("assignments", "solutions"):
            shutil.copytree(bundled.root / side, Path(folder, side))
        Path(folder, "seqlab.toml").write_text("\n".join(settings), "utf-8")
        yield Course(Path(folder))
