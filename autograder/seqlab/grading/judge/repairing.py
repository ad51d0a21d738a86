"""Asking a worker for edits that mend an exercise, and believing only those that then pass the whole suite.

That worker sees hidden inputs, their answers and right solutions. All that leaves it is the numbers of a few edits and
lines. A fresh worker makes those edits again from the student's text, before it runs any of it.
"""

import difflib
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import TypeAdapter

from seqcheck.core.checks import NOTHING, plain
from seqcheck.explain.outcomes import as_json
from seqcheck.explain.repair.running import Place
from seqcheck.explain.repair.search import Findings, Repair
from seqcheck.explain.repair.workbench import Step
from seqlab.core.errors import GraderFault
from seqlab.core.exercise_result import ExerciseResult
from seqlab.grading.judge.attempt import Attempt
from seqlab.grading.judge.transcript import Call
from seqlab.grading.judge.trials import Trials
from seqlab.grading.judge.watchdog import Stopped
from seqlab.grading.scoring import StandIns

_FINDINGS = TypeAdapter(Findings)
_MOST_CALLS = {False: 100, True: 30}  # From the tests that failed, and from those that passed.
_MOST_CONFIRMATIONS = 3
_MOST_STEPS = 3


@dataclass(frozen=True)
class Confirmed:
    steps: tuple[Step, ...]
    places: list[Place]  # Of its own edits first, then those of other edits that were right on every trial.
    definitions: set[str]  # That it edits.
    is_slip: bool
    diff: str


@dataclass(frozen=True)
class Clues:
    repair: Confirmed | None = None
    raised: list[Place] = field(default_factory=list)
    endless: list[Place] = field(default_factory=list)


def find_clues(trials: Trials, result: ExerciseResult, stand_ins: StandIns) -> Clues:
    if result.status != "failed":  # Code that sleeps, crashes or fills the memory would do so with every edit too.
        glance = _search(trials, result, stand_ins, "glance")
        if not glance.endless:
            return Clues(None, glance.raised)
    for mode in ("lenient", "strict"):
        found = _search(trials, result, stand_ins, mode)
        for index, repair in enumerate(found.repairs[:_MOST_CONFIRMATIONS]):
            if confirmed := _confirm(trials, result.name, stand_ins, repair):
                as_good = [other for other in found.repairs[index + 1 :] if other.misses <= repair.misses]
                return Clues(replace(confirmed, places=confirmed.places + [p for o in as_good for p in o.places]))
        if not any(repair.misses for repair in found.repairs):
            break
    return Clues(None, found.raised, found.endless)


def _search(trials: Trials, result: ExerciseResult, stand_ins: StandIns, mode: str) -> Findings:
    suite, name, limits = trials.suite, result.name, trials.manifest.limits
    has_cases = any(not case.probe for case in suite.cases[name])
    answers = [outcome.value for outcome in trials.references.answers(name, trials.workers)] if has_cases else []
    calls = [
        [call.args, call.kwargs, _outcome(call), passed]
        for passed in (False, True)
        for call in _calls_of_tests(trials, result, passed)
    ]
    seconds = min(limits.cases, trials.manifest.exercise(name).seconds) if mode == "glance" else limits.search
    with closing(Attempt(suite, name, trials.workers, limits.checking, seconds=seconds)) as attempt:
        worker = attempt.worker(trials.load(name, stand_ins))
        worker.begin_test()
        try:
            return _FINDINGS.validate_python(worker.request("search", name, answers, calls, mode, suite.donors(name)))
        except GraderFault:
            raise
        except (Stopped, Exception):
            return Findings()
        finally:
            worker.stop(Stopped("crash", "has seen the answers"))


def _calls_of_tests(trials: Trials, result: ExerciseResult, passed: bool) -> list[Call]:
    """Some of the reference's calls in each test that the student passed, or in each that failed, smallest first."""
    by_test = zip(trials.reference(result.name).calls, result.checks)
    chosen = [calls for calls, check in by_test if calls and check.passed == passed and not check.voided]
    each = 1 + _MOST_CALLS[passed] // max(len(chosen), 1)
    return sorted((call for calls in chosen for call in calls[:: 1 + len(calls) // each]), key=lambda call: call.size)


def _outcome(call: Call) -> Any:
    return {"raises": call.raised} if call.result is NOTHING else as_json(plain(call.result))


def _confirm(trials: Trials, name: str, stand_ins: StandIns, repair: Repair) -> Confirmed | None:
    mended = replace(stand_ins, edits=stand_ins.edits + repair.steps[:_MOST_STEPS])
    if not (repair.steps and trials.passes(name, mended)):
        return None
    made = trials.load(name, mended).made[len(stand_ins.edits) :]
    diffs = [difflib.unified_diff(m.before.splitlines(), m.after.splitlines(), n=1, lineterm="") for m in made]
    return Confirmed(
        steps=mended.edits[len(stand_ins.edits) :],
        places=[(step.filename, line) for step, edit in zip(repair.steps, made) for line in edit.lines],
        definitions={edit.name for edit in made},
        is_slip=all(edit.is_slip for edit in made),
        diff="\n".join(line for diff in diffs for line in list(diff)[3:]),
    )
