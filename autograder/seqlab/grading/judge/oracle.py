"""What the course's own solutions do. A judge finds each thing out once, when a student first fails that exercise."""

import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from seqcheck.core.checks import NOTHING, Remote, plain
from seqcheck.core.display import class_homes, source, with_imports
from seqcheck.explain.cases import AN_OBJECT, Case, Outcome, alike
from seqcheck.explain.key import AnswerKey
from seqcheck.explain.values import Followed, Intermediate
from seqcheck.source.program import Program, Source
from seqlab.core.exercise_result import Check
from seqlab.course.mistakes import Mistake
from seqlab.grading.judge.effort import essence, own_steps, results_of
from seqlab.grading.judge.suite import Suite
from seqlab.grading.judge.testing import SuiteRun
from seqlab.grading.judge.transcript import Call, Code
from seqlab.grading.judge.workers import Loaded, Workers

_KEY, _FOLLOWED, _OUTCOMES = TypeAdapter(AnswerKey), TypeAdapter(Followed), TypeAdapter(list[Outcome])
_SAMPLE, _MOST_CASES = 20, 30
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
        returning = [call for call in self.visible if call.result is not NOTHING]
        if not (returning and self.unseen and all(map(_is_small_data, returning))):
            return ""
        rows = "".join(f"        {_arguments(call)!r}: {source(call.result)},\n" for call in returning)
        homes = class_homes(call.result for call in returning) | {
            "plain": "seqcheck",
            "source": "seqcheck.core.display",
        }
        body = f"def {name}(*args, **kwargs):\n    return {{\n{rows}    }}[source(plain([args, kwargs]))]"
        return with_imports(body, homes)


class Oracle:
    """Its methods take the student's workers, which are closed before another runs, since nobody would watch them."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self._runs: dict[tuple[str, str], ReferenceRun] = {}
        self._mistakes_runs: dict[tuple[Mistake, str], SuiteRun] = {}
        self._keys: dict[tuple[str, bool], AnswerKey] = {}
        self._steps: dict[tuple[str, str], list[list[Intermediate]]] = {}

    def run(self, name: str, seed: str, others: Workers) -> ReferenceRun:
        if (name, seed) not in self._runs:
            run = self._run_suite(name, {}, others)
            calls = self._repeatable(name, run.calls, others)
            by_side = {hidden: list[Call]() for hidden in (False, True)}
            for made, test in zip(calls, self.suite.tests[name]):
                by_side[test.hidden] += made
            unseen = _sample([call for call in by_side[True] if call.result is not NOTHING], by_side[False])
            self._runs[name, seed] = ReferenceRun(
                run.checks, run.asked_for, run.checking, calls, by_side[False], unseen
            )
        return self._runs[name, seed]

    def run_mistake(self, mistake: Mistake, seed: str, others: Workers) -> SuiteRun:
        if (mistake, seed) not in self._mistakes_runs:
            run = self._run_suite(mistake.exercise, {mistake.module: _source_of(mistake)}, others)
            run.calls.clear()
            self._mistakes_runs[mistake, seed] = run
        return self._mistakes_runs[mistake, seed]

    def mistakes(self, name: str) -> list[Mistake]:
        return [mistake for mistake in self.suite.mistakes if mistake.exercise == name]

    def cases(self, name: str, others: Workers, passed: Collection[str]) -> list[Case]:
        """The public cases. For an exercise that has none, the calls that its visible tests make will do."""
        return self.suite.cases[name] or self.key(name, others).cases(name, self.suite.manifest, passed)

    def _scripts(self, name: str, others: Workers) -> list[tuple[str, str]]:
        """The shortest, each with the title of its test."""
        if self.suite.cases[name]:
            return []
        seed = next((seed for known, seed in self._runs if known == name), "")  # No visible test depends on it.
        by_test = zip(self.suite.tests[name], self.run(name, seed, others).calls)
        titles = {call.script: test.title for test, calls in by_test if not test.hidden for call in calls}
        return sorted(titles.items(), key=lambda pair: len(pair[0]))[:_MOST_CASES]

    def _repeatable(self, name: str, calls: list[list[Call]], others: Workers) -> list[list[Call]]:
        """Those that can be made again apart from their tests. A script must give what the test saw, by no chance."""
        if self.suite.cases[name]:
            return [[call for call in made if _is_small_data(call)] for made in calls]
        scripts = [call.script for made in calls for call in made]
        with self._own_workers(others) as workers:
            loaded, seconds = workers.load(self._program({}), [name]), self.suite.manifest.exercise(name).seconds
            again = dict(zip(scripts, workers.ask(loaded, name, 3 * seconds, _OUTCOMES, "replay", name, scripts) or []))
        kept = [[c for c in made if c.script in again and _is_as_seen(again[c.script], c.outcome)] for made in calls]
        for call in itertools.chain(*kept):
            call.outcome = again[call.script]  # It has the insides of the student's records too.
        return kept

    def key(self, name: str, others: Workers, whole: bool = True) -> AnswerKey:
        """Unless it is `whole`, it has only the right outcomes."""
        if (name, whole) not in self._keys:
            scripts = self._scripts(name, others)
            with self._own_workers(others) as workers:
                key = self._record(name, [script for script, _ in scripts] or None, workers, whole)
            self._keys[name, whole] = replace(key, scripts=scripts if key.outcomes else [])
        return self._keys[name, whole]

    def follow(self, loaded: Loaded, name: str, calls: list[Call], workers: Workers) -> Followed | None:
        """What each expression gives on these calls, or on the public cases if there are none, as for a class."""
        inputs = [call.input for call in calls] or [script for script, _ in self._keys[name, True].scripts] or None
        if not (inputs or self.suite.cases[name]):
            return Followed([], [], [])
        return workers.ask(loaded, name, self.suite.manifest.limits.cases, _FOLLOWED, "follow", name, inputs)

    def steps(self, name: str, seed: str, others: Workers) -> list[list[Intermediate]]:
        """For each right solution, the values on the way to its results, without those that the stub makes already."""
        if (name, seed) not in self._steps:
            unseen, home = self.run(name, seed, others).unseen, self.suite.homes[name]
            stub = Source(f"{home}.py", self.suite.stubbed(name))
            with self._own_workers(others) as workers:
                programs = [self._program({home: text}) for text in [stub, *self.suite.right_solutions[name]]]
                found = [self.follow(workers.load(program, [name]), name, unseen, workers) for program in programs]
            free, *rights = [followed or Followed([], [], []) for followed in found]
            self._steps[name, seed] = [own_steps(right, free) for right in rights]
        return self._steps[name, seed]

    def _record(self, name: str, scripts: list[str] | None, workers: Workers, whole: bool) -> AnswerKey:
        if not (scripts or self.suite.cases[name]):
            return AnswerKey()
        right = [source.text for source in self.suite.right_solutions[name][: None if whole else 1]]
        mistakes = [[*m.in_the_key, m.text] for m in self.mistakes(name) if whole]
        request = ("record", name, scripts, right, mistakes, self.suite.stub_digest(name))
        seconds = self.suite.manifest.limits.cases * (2 * len(right) + len(mistakes))
        return workers.ask(workers.load(self._program({}), [name]), name, seconds, _KEY, *request) or AnswerKey()

    def _program(self, changed: dict[str, Source]) -> Program:
        return self.suite.as_handout_has_it(Program(self.suite.reference | changed))

    @contextmanager
    def _own_workers(self, others: Workers) -> Iterator[Workers]:
        others.close()
        with closing(Workers(self.suite.zygote, self.suite.manifest.limits, math.inf)) as workers:
            yield workers

    def _run_suite(self, name: str, changed: dict[str, Source], others: Workers) -> SuiteRun:
        programs = {True: Program(self.suite.reference | changed), False: self._program(changed)}
        with (
            self._own_workers(others) as workers,
            closing(SuiteRun(self.suite, name, workers, math.inf, keep_calls=True)) as run,
        ):
            for test in self.suite.tests[name]:
                run.check(test, workers.load(programs[test.hidden], [name]))
        return run


def _source_of(mistake: Mistake) -> Source:
    return Source(f"{mistake.module}.py", mistake.text)


def _is_as_seen(again: Outcome, seen: Outcome) -> bool:
    """Where the test saw only that there was an object, any data will do."""

    def fits(value: Any, other: Any) -> bool:
        if isinstance(value, list) and isinstance(other, list):
            return len(value) == len(other) and all(map(fits, value, other))
        if other == AN_OBJECT:
            return bool(value != AN_OBJECT)
        return alike(value, other)

    return again.ending == seen.ending != "malformed" and fits(again.value, seen.value)


def _is_small_data(call: Call) -> bool:
    """Whether it is a function's call, whose arguments and result say all that there is to it."""
    values = [*call.args, *call.kwargs.values(), call.result]
    is_tied = call.has_effects or (call.is_plain and (call.has_steps or any(map(callable, values))))
    return call.size <= _SMALL and not is_tied and not any(isinstance(value, Remote | Code) for value in values)


def _arguments(call: Call) -> str:
    return source(plain([call.args, call.kwargs]))


def _sample(hidden: list[Call], visible: list[Call]) -> list[Call]:
    """Unseen calls, taken in turn from each kind of right result, with the smallest first."""
    seen = {call.script or _arguments(call) for call in visible}
    spread = hidden[:: 1 + len(hidden) // (10 * _SAMPLE)]
    unseen = {key: call for call in spread if (key := call.script or _arguments(call)) not in seen}
    by_result: dict[Hashable, list[Call]] = defaultdict(list)
    for call in unseen.values():
        by_result[essence(call.outcome.value, call.args)].append(call)
    groups = list(by_result.values())
    groups = groups[:: 1 + len(groups) // _SAMPLE]
    in_turn = (call for row in itertools.zip_longest(*groups) for call in row if call)
    sample = sorted(itertools.islice(in_turn, _SAMPLE), key=lambda call: call.size)
    is_varied = results_of([(call.outcome, call.args) for call in sample]) == "varied"
    return sample if len(sample) >= 3 and is_varied else []
