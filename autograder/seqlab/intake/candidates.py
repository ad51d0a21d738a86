"""How much of an assignment a file attempts, from its text alone: that may not parse, or be built to stall."""

import re
from collections import Counter, deque
from dataclasses import dataclass
from functools import cached_property

from seqcheck.source.blocks import Block, find_blocks, with_unix_lines
from seqcheck.source.helpers import OwnFile
from seqcheck.source.program import Source
from seqlab.course.folder import Assignment
from seqlab.course.stubs import make_stub
from seqlab.intake.documents import Document
from seqlab.intake.names import original, stem

_BLOCKS = 1000  # The last ones are those that take effect.
_NO_WORK = ("raise", "NotImplementedError", "pass")


@dataclass(eq=False)
class Candidate:
    """A module or a notebook that could be graded."""

    document: Document
    source: Source
    named_for: str | None  # The module.
    defines: set[str]
    attempts: dict[str, str]  # The text of each exercise that is more than its stub.

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def place(self) -> str:
        """What it is worked on together with: a notebook by itself, a module with its folder."""
        return self.path if self.document.notebook else self.path.rpartition("/")[0]

    @cached_property
    def own_file(self) -> OwnFile:
        """As an import would find it. A zip counts as the folder that it would unpack to."""
        folder = tuple(re.sub(r"(?i)\.zip$", "", part) for part in self.path.split("/")[:-1])
        return OwnFile(folder, stem(self.path), self.source, self.document.preferred)

    def has_exact_name(self, module: str) -> bool:
        return self.path.rpartition("/")[2] == f"{module}.py"


class Stubs:
    """What students were given to fill in, for this assignment and the earlier ones that it builds on."""

    def __init__(self, assignment: Assignment) -> None:
        self.exercises: dict[str, set[str]] = {}  # By module.
        self._words: dict[str, Counter[str]] = {}  # Of each exercise's stub.
        for module, text in assignment.reference.items():
            stub = make_stub(text, assignment.reference_path(module), [])
            words = {block.name: _words(block) for block in find_blocks(stub) if block.name}
            listed = {exercise.name for exercise in assignment.manifest.exercises if exercise.module == module}
            self.exercises[module] = listed or {name for name in words if "NotImplementedError" in words[name]}
            self._words |= {name: words[name] for name in self.exercises[module] & words.keys()}
        self._folded = {module.casefold(): module for module in self.exercises}

    def module_named(self, path: str) -> str | None:
        return self._folded.get(original(path)[0].casefold())

    def candidate(self, document: Document, source: Source) -> Candidate:
        last = deque(find_blocks(with_unix_lines(source.text), self._words), _BLOCKS)
        blocks = [(block.name, block) for block in last if block.name]
        attempts = {name: _without_comment_lines(block) for name, block in blocks if self._goes_beyond(name, block)}
        return Candidate(document, source, self.module_named(document.path), {name for name, _ in blocks}, attempts)

    def _goes_beyond(self, name: str, block: Block) -> bool:
        return any(word not in _NO_WORK for word in _words(block) - self._words[name])


def _words(block: Block) -> Counter[str]:
    """Those outside strings and comments."""
    return Counter(re.findall(r"\w+", block.code))


def _without_comment_lines(block: Block) -> str:
    return "\n".join(line.rstrip() for line in block.text.split("\n") if line.lstrip()[:1] not in ("", "#"))
