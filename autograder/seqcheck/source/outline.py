"""What a module defines and uses, read without running it."""

import dis
from collections.abc import Iterable
from types import CodeType

from seqcheck.source.statements import Statement


def operands(statements: Iterable[Statement], *operations: str) -> set[str]:
    """The names that these bytecode operations take, in the statements and in the functions inside them."""
    found: set[str] = set()
    waiting = [statement.code for statement in statements if statement.code]
    while waiting:
        code = waiting.pop()
        found.update(step.argval for step in dis.get_instructions(code) if step.opname in operations)
        waiting += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return found


def globals_used(statements: Iterable[Statement]) -> set[str]:
    return operands(statements, "LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")


def may_define(statements: Iterable[Statement], name: str) -> bool:
    """True unless it is plain that no statement does."""
    return any(name in s.names or "*" in s.names or (s.code and name in s.code.co_names) for s in statements)


def public_names(statements: Iterable[Statement]) -> set[str]:
    """What a module itself offers to others: neither its imports nor what starts with `_`."""
    own = (statement for statement in statements if statement.kind != "import")
    return {name for statement in own for name in statement.names if not name.startswith("_")}


def shortfall(statements: list[Statement], name: str) -> str | None:
    """Why an exercise is not finished, as far as its text shows. None if it looks finished."""
    found = [statement for statement in statements if name in statement.names]
    loaded = [statement for statement in found if statement.code][-1:]
    if loaded and loaded[0].kind != "stub":
        return "still has a NotImplementedError" if "NotImplementedError" in globals_used(loaded) else None
    if any(statement.code is None for statement in found):
        return "has a syntax error"
    return "is still a stub" if loaded else "is not defined"
