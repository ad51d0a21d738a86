"""What a module defines and uses, read without running it."""

import dis
from collections.abc import Iterable, Iterator
from types import CodeType

from seqcheck.source.statements import Statement


def operands(statements: Iterable[Statement], *operations: str) -> set[str]:
    """The names that these bytecode operations take, in the statements and in the functions inside them."""

    def walk(code: CodeType) -> Iterator[str]:
        yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from walk(constant)

    return {name for statement in statements if statement.code for name in walk(statement.code)}


def globals_used(statements: Iterable[Statement]) -> set[str]:
    return operands(statements, "LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")


def shortfall(statements: list[Statement], name: str) -> str | None:
    """Why an exercise is not finished, as far as its text shows. None if it looks finished."""
    found = [statement for statement in statements if name in statement.names]
    loaded = [statement for statement in found if statement.code][-1:]
    if loaded and loaded[0].kind != "stub":
        return "still has a NotImplementedError" if "NotImplementedError" in globals_used(loaded) else None
    if any(statement.code is None for statement in found):
        return "has a syntax error"
    return "is still a stub" if loaded else "is not defined"
