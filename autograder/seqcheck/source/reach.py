"""Which names a definition may use, directly or through helpers. It errs on the side of too many."""

import dis
from collections import defaultdict
from collections.abc import Collection, Iterable
from types import CodeType

from seqcheck.source.statements import Statement


class Reach:
    """A program's top-level statements, indexed by the names whose value each may set or change."""

    def __init__(self, statements: Iterable[Statement], exercises: Collection[str]) -> None:
        self.exercises = exercises
        self._uses: dict[str, set[str]] = defaultdict(set)
        actions = []
        for statement in statements:
            if statement.code:
                mentioned = _mentioned(statement.code)
                for name in _bound(statement):
                    self._uses[name] |= mentioned
                if statement.kind in ("assignment", "other"):
                    actions.append((statement, mentioned))
        self._variables = {name for statement, _ in actions for name in _bound(statement)}
        for _, mentioned in actions:  # `TABLE["x"] = f` binds nothing, and yet changes TABLE.
            for name in mentioned & self._variables:
                self._uses[name] |= mentioned

    def of(self, names: Iterable[str], through_exercises: bool = True) -> set[str]:
        found = set(names)
        waiting = list(found)
        while waiting:
            name = waiting.pop()
            if through_exercises or name not in self.exercises:
                waiting += self._uses.get(name, set()) - found
                found |= self._uses.get(name, set())
        return found

    def own_code(self, name: str) -> set[str]:
        """An exercise and the helpers that it may use, without the other exercises."""
        return {name} | self.of(self._uses.get(name, set()), through_exercises=False) - set(self.exercises)

    def feeds(self, statement: Statement, names: set[str]) -> bool:
        """Whether a statement may set or change one of these names."""
        if statement.code is None or "*" in statement.names or _bound(statement) & names:
            return True
        touched = self.of(_mentioned(statement.code), through_exercises=False)
        return statement.kind in ("assignment", "other") and bool(touched & self._variables & names)


def _mentioned(code: CodeType) -> set[str]:
    """Globals, attributes and modules, and strings that `getattr` could take for one."""
    found = {part for name in code.co_names for part in name.split(".")}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            found |= _mentioned(constant)
        elif isinstance(constant, str) and constant.isidentifier():
            found.add(constant)
    return found


def _bound(statement: Statement) -> set[str]:
    if statement.code is None or statement.kind in ("definition", "stub"):
        return set(statement.names)
    return {step.argval for step in dis.get_instructions(statement.code) if step.opname == "STORE_NAME"}
