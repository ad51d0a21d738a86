"""What the reference does in an exercise's tests. A judge finds out once, when a student first fails that exercise."""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

from seqcheck.core.checks import NOTHING, Remote, plain
from seqcheck.core.display import class_homes, source, with_imports
from seqcheck.explain.checkpoints import Guide, read_guide
from seqcheck.explain.diagnosis import Hints, Signature
from seqcheck.explain.outcomes import Outcome, wrong_values
from seqcheck.source.program import Program, Source
from seqlab.core.exercise_result import Check
from seqlab.grading.attempts import gist, is_varied
from seqlab.grading.judge.attempt import Attempt
from seqlab.grading.judge.loading import Workers
from seqlab.grading.judge.public import record_cases, record_profiles
from seqlab.grading.judge.suite import Suite
from seqlab.grading.judge.transcript import Call

_SAMPLE = 24
_SMALL = 4000  # Bytes of a call that is quick for any fair solution.


@dataclass(frozen=True)
class ReferenceRun:
    checks: list[Check]
    asked_for: set[str]  # The student's definitions that the tests take.
    checking_seconds: float
    calls: list[list[Call]]  # For each test, those of the exercise that can be made again.
    visible: list[Call]
    unseen: list[Call]  # A sample of the hidden calls, on which the right results vary. It may be empty.

    def as_table(self, name: str) -> str:
        """An exercise that has memorised the visible tests, for `verify`. Empty for one that no table can imitate."""
        if not (self.visible and self.unseen):
            return ""
        rows = "".join(f"        {_key(call)!r}: {source(call.result)},\n" for call in self.visible)
        homes = class_homes(call.result for call in self.visible) | {
            "plain": "seqcheck",
            "source": "seqcheck.core.display",
        }
        body = f"def {name}(*args, **kwargs):\n    return {{\n{rows}    }}[source(plain([args, kwargs]))]"
        return with_imports(body, homes)


class References:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self._runs: dict[tuple[str, str], ReferenceRun] = {}
        self._hints: dict[str, Hints] = {}
        self._answers: dict[str, list[Outcome]] = {}
        self._profiles: dict[str, list[str]] = {}
        self._of_mistakes: dict[tuple[str, str | None], list[list[Outcome]]] = defaultdict(list)

    @cached_property
    def guide(self) -> Guide:
        return read_guide(self.suite.assignment.public)

    def run(self, name: str, seed: str, others: Workers) -> ReferenceRun:
        """`others` are closed before the reference runs, since nobody would watch them."""
        if (name, seed) not in self._runs:
            others.close()
            self._runs[name, seed] = self._run(name)
        return self._runs[name, seed]

    def answers(self, name: str, others: Workers) -> list[Outcome]:
        """The right outcomes of the public cases."""
        if name not in self._answers:
            others.close()
            (found,) = record_cases(self.suite, name, [{}])
            self._answers[name] = [replace(answer, remark="") for answer in found or []]  # A remark quotes the code.
        return self._answers[name]

    def hints(self, name: str, others: Workers) -> Hints:
        """Those, and what each catalogued mistake gives."""
        if name not in self._hints:
            answers = self.answers(name, others)
            others.close()
            mistakes = [m for m in self.suite.mistakes if m.exercise == name and m.diagnosed and answers]
            recorded = record_cases(self.suite, name, [{m.module: Source(f"{m.module}.py", m.text)} for m in mistakes])
            signatures = []
            for found, mistake in zip(recorded, mistakes):
                if found:
                    signatures.append(Signature(mistake.id, mistake.hint, wrong_values(found, answers)))
                    unquoted = [replace(outcome, remark="") if outcome.shown else outcome for outcome in found]
                    self._of_mistakes[name, mistake.id].append(unquoted)
            self._hints[name] = Hints(answers, signatures)
        return self._hints[name]

    def profiles(self, name: str, others: Workers) -> list[str]:
        if name not in self._profiles:
            others.close()
            self._profiles[name] = list(record_profiles(self.suite, name))
        return self._profiles[name]

    def of_mistake(self, name: str, mistake: str | None) -> list[list[Outcome]]:
        """The outcomes of each version of a catalogued mistake, as `hints` recorded them."""
        return self._of_mistakes[name, mistake]

    def _run(self, name: str) -> ReferenceRun:
        suite, program = self.suite, Program(self.suite.reference)
        checks, asked_for, calls = [], set[str](), list[list[Call]]()
        workers = Workers(suite.zygote, suite.manifest.limits, math.inf)
        with closing(workers), closing(Attempt(suite, name, workers, checking_limit=math.inf)) as attempt:
            for test in suite.tests[name]:
                loaded = workers.load(program if test.hidden else suite.as_handout_has_it(program), [name])
                checks.append(attempt.check(test, loaded))
                worker = attempt.current
                made, named = (worker.transcript.calls, worker.named) if worker else ([], {})
                asked_for |= named.keys()
                calls.append([call for call in made if call.function is named.get(name) and _can_be_repeated(call)])
        returned = [(c, test) for made, test in zip(calls, suite.tests[name]) for c in made if c.result is not NOTHING]
        visible, hidden = [c for c, test in returned if not test.hidden], [c for c, test in returned if test.hidden]
        return ReferenceRun(checks, asked_for, attempt.checking, calls, visible, _sample(hidden, visible))


def _can_be_repeated(call: Call) -> bool:
    values = [*call.args, *call.kwargs.values(), call.result]
    return call.size <= _SMALL and not any(isinstance(value, Remote) for value in values)


def _key(call: Call) -> str:
    return source(plain([call.args, call.kwargs]))


def _sample(hidden: list[Call], visible: list[Call]) -> list[Call]:
    """Unseen calls, taken in turn from each kind of right result, with the smallest first."""
    seen = set(map(_key, visible))
    spread = hidden[:: 1 + len(hidden) // (10 * _SAMPLE)]
    unseen = {key: call for call in spread if (key := _key(call)) not in seen}
    by_gist: dict[Hashable, list[Call]] = defaultdict(list)
    for call in unseen.values():
        by_gist[gist(call.result, call.args)].append(call)
    groups = list(by_gist.values())
    groups = groups[:: 1 + len(groups) // _SAMPLE]
    in_turn = (call for row in itertools.zip_longest(*groups) for call in row if call)
    sample = sorted(itertools.islice(in_turn, _SAMPLE), key=lambda call: call.size)
    return sample if len(sample) >= 3 and is_varied([gist(call.result, call.args) for call in sample]) else []
