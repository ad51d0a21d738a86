"""Which of a student's expressions give values that some expression of a right solution gives too."""

import ast
from collections import defaultdict
from collections.abc import Iterable

from seqlab.grading.sandbox.divergence.values import EMPTY, Observed, Profile

_TELLING = 3  # Different values on which an agreement is unlikely to be chance.


class Agreement:
    """`failing` are the numbers of the cases with a wrong result, and `passing` those of the rest."""

    def __init__(self, observed: Observed, right: Iterable[Profile], passing: list[int], failing: list[int]) -> None:
        self.observed, self.passing, self.failing = observed, passing, failing
        self._holders: dict[tuple[int, int | None], set[Profile]] = defaultdict(set)
        for profile in right:
            for case, digest in enumerate(profile):
                self._holders[case, digest].add(profile)
        in_failing_cases = dict.fromkeys(node for case in failing for node in observed.values[case])
        self.ran = {node: observed.profiles(node) for node in in_failing_cases}
        self.right = {node for node in self.ran if self._agrees(node, least_variety=1)}
        self.surely_right = {node for node in self.right if self._agrees(node, _TELLING)}
        harmless = {observed.first_nan.get(case) for case in passing}
        self.first_nan = {observed.first_nan.get(case) for case in failing} - harmless

    def share_that_runs(self, expressions: list[ast.AST], cases: list[int]) -> float:
        running = [case for case in cases if any(node in self.observed.values[case] for node in expressions)]
        return len(running) / max(len(cases), 1)

    def _agrees(self, node: ast.expr, least_variety: int) -> bool:
        """Whether one right expression has this one's values on all the cases that it runs in."""
        for profile in self.ran[node]:
            digests = {case: digest for case, digest in enumerate(profile) if digest is not None}
            variety = set(digests.values())
            is_informative = len(variety) >= least_variety and variety != {EMPTY}
            if is_informative and set.intersection(*(self._holders[key] for key in digests.items())):
                return True
        return False
