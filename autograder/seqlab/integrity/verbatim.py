"""Flags for a hand-in that holds the reference's own text. It is cheap enough for `grade` to ask of every one."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

from seqlab.core.files import read_text
from seqlab.course.folder import Assignment
from seqlab.course.stubs import BEGIN, END, definitions, solution_blocks
from seqlab.intake.submission import Submission
from seqlab.integrity.definitions import comments_of, without_comments

# Honest answers that are shorter than this can agree to the letter.
_LONG_LINES, _LONG_TOKENS = 6, 80
_LONG_COMMENT_WORDS = 8
_MARKERS = [re.compile(rf"{marker}[ \t\r]*$", re.MULTILINE) for marker in (BEGIN, END)]


@dataclass(frozen=True)
class _Telltales:
    """What nobody would write by chance, without its spacing."""

    solutions: dict[str, str]  # Each text, with the name of the definition that holds it.
    comments: list[str]


def verbatim_flags(assignment: Assignment, submission: Submission) -> list[str]:
    manifest = assignment.manifest
    references = tuple(assignment.reference[module] for module in manifest.modules)
    pages = [read_text(path) for path in sorted(assignment.public.glob("*.md"))]
    public = (*assignment.stubs.values(), *(source.text for source in assignment.given.values()), *pages)
    telltales = _telltales(references, public)
    # A student may hand an earlier assignment's reference back, since the course gave it out.
    texts = {source.text for module, source in submission.modules.items() if module not in manifest.earlier}
    code = "\n".join(_squashed(without_comments(text)) for text in texts)
    remarks = "\n".join(_squashed("".join(comment for _, comment in comments_of(text))) for text in texts)
    quizzes = {exercise.name for exercise in manifest.exercises if exercise.quiz}

    found = []
    if any(all(marker.search(text) for marker in _MARKERS) for text in texts):
        found.append("solution markers, which no handout has")
    if names := dict.fromkeys(n for text, n in telltales.solutions.items() if n not in quizzes and text in code):
        found.append(f"the reference's code for {', '.join(names)}, to the letter")
    if count := sum(comment in remarks for comment in telltales.comments):
        found.append(f"{count} of the reference's comments, word for word")
    return [f"The hand-in has {'; '.join(found)}."] if found else []


@functools.lru_cache(8)
def _telltales(references: tuple[str, ...], public: tuple[str, ...]) -> _Telltales:
    known = "\n".join(map(_squashed, public))
    solutions, comments = {}, []
    for text in references:
        lines = text.split("\n")
        for begin, end in solution_blocks(text, Path()):
            block = "\n".join(lines[begin : end - 1])
            code = [line for line in without_comments(block).split("\n") if line.strip()]
            secret = [line for line in code if len(line.split()) < 3 or _squashed(line) not in known]
            if len(secret) >= _LONG_LINES and len(re.findall(r"\w+|\S", "\n".join(secret))) >= _LONG_TOKENS:
                holders = (name for name, span in definitions(text).items() if span.start < end and begin <= span.stop)
                solutions[_squashed("".join(code))] = next(holders, "a constant")
            comments += [_squashed(each) for _, each in comments_of(block) if len(each.split()) >= _LONG_COMMENT_WORDS]
    return _Telltales(solutions, [comment for comment in dict.fromkeys(comments) if comment not in known])


def _squashed(text: str) -> str:
    """Without what an editor or a formatter changes: spacing, the kind of quotes, and a comma before a bracket."""
    return re.sub(r",(?=[)\]}])", "", "".join(text.split()).replace("'", '"'))
