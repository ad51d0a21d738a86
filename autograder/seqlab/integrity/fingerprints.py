"""The small pieces by which code and prose are matched. Each is a hash, which holds within one process."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from seqlab.integrity.steps import Routine, Step, Term, variables_in

_ANY_ORDER = {"Add", "Mult", "Eq", "NotEq", "And", "Or", "BitAnd", "BitOr"}
_SMALLEST_TERM = 3
_RUN_OF_WORDS = 3


def code_prints(routine: Routine) -> Iterator[tuple[int, list[int]]]:
    """With their lines: each expression, and each step with the one around it, before it, and behind its variables."""
    roles = {name: hash(("parameter", index)) for index, name in enumerate(routine.parameters)}
    shapes: dict[Step, int] = {}
    last_writer: dict[str, Step] = {}
    last_in_block: dict[tuple[Step | None, bool], Step] = {}
    for step in routine.steps:
        with suppress(RecursionError):
            pieces: list[int] = []
            shape = shapes[step] = _digest(step.term, {}, pieces)[0]
            # In place of its name, a variable goes by the shape of the step that first sets it.
            for index, name in enumerate(step.binds):
                roles.setdefault(name, hash((shape, index)))
            _digest(step.term, roles, pieces)
            block = (step.parent, step.in_else)
            neighbours = [("in", step.parent), ("after", last_in_block.get(block))]
            neighbours += [("uses", last_writer.get(name)) for name in variables_in(step.term)]
            pieces += [hash((link, shape, shapes[other])) for link, other in neighbours if other in shapes]
            yield from ((piece, step.lines) for piece in pieces)
            last_writer |= dict.fromkeys(step.binds + step.changes, step)
            last_in_block[block] = step


def _digest(term: Term, roles: Mapping[str, int], pieces: list[int]) -> tuple[int, int]:
    """A term's hash and size. The hashes of all within it that are large enough are added to `pieces`."""
    if isinstance(term, str):
        return roles.get(term, 0), 1
    digests, size = [], 1
    for part in term[1:]:
        digest, part_size = _digest(part, roles, pieces)
        digests.append(digest)
        size += part_size
    digest = hash((term[0], *(sorted(digests) if term[0] in _ANY_ORDER else digests)))
    if size >= _SMALLEST_TERM:
        pieces.append(digest)
    return digest, size


def prose_prints(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, list[int]]]:
    """Each run of a few words, whatever their case, punctuation and line breaks, with its lines."""
    words = [(word, number) for number, line in lines for word in re.findall(r"\w+", line.casefold())]
    for run in zip(*(words[start:] for start in range(_RUN_OF_WORDS))):
        yield hash(tuple(word for word, _ in run)), [number for _, number in run]
