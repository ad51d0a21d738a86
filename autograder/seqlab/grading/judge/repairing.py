"""Asking workers for the suspect lines and for edits that mend them, and believing only edits that then pass the suite.

Those workers see hidden inputs, their answers and right solutions. All that leaves them is the numbers of a few edits
and lines. A fresh worker makes those edits again from the student's text, before it runs any of it.
"""

import difflib
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from pydantic import TypeAdapter

from seqcheck.core.checks import NOTHING, plain
from seqcheck.explain.outcomes import as_json
from seqcheck.explain.repair.running import Place
from seqcheck.explain.repair.search import Findings, Repair
from seqcheck.explain.repair.workbench import Step
from seqlab.core.errors import GraderFault
from seqlab.core.exercise_result import ExerciseResult
from seqlab.grading.judge.attempt import Attempt
from seqlab.grading.judge.suspicion import with_gains, worth_editing
from seqlab.grading.judge.transcript import Call
from seqlab.grading.judge.trials import Trials
from seqlab.grading.judge.watchdog import Stopped
from seqlab.grading.sandbox.divergence.blame import Suspect
from seqlab.grading.scoring import StandIns

_Reply = TypeVar("_Reply")
_FINDINGS = TypeAdapter(Findings)
_SUSPECTS = TypeAdapter(list[Suspect])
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
    suspects: list[Suspect] = field(default_factory=list)


def find_clues(trials: Trials, result: ExerciseResult, stand_ins: StandIns) -> Clues:
    if result.status != "failed":  # Code that sleeps, crashes or fills the memory would do so with every edit too.
        glance = _search(trials, result, stand_ins, "glance", [])
        if not glance.endless:
            return Clues(None, glance.raised)
    suspects = _suspects(trials, result.name, stand_ins) if result.status == "failed" else []
    for mode in ("lenient", "strict"):
        found = _search(trials, result, stand_ins, mode, suspects)
        for index, repair in enumerate(found.repairs[:_MOST_CONFIRMATIONS]):
            if confirmed := _confirm(trials, result.name, stand_ins, repair):
                as_good = [other for other in found.repairs[index + 1 :] if other.misses <= repair.misses]
                places = confirmed.places + [place for other in as_good for place in other.places]
                return Clues(replace(confirmed, places=places), suspects=with_gains(suspects, found.gains))
        if not any(repair.misses for repair in found.repairs):
            break
    return Clues(None, found.raised, found.endless, with_gains(suspects, found.gains))


def _suspects(trials: Trials, name: str, stand_ins: StandIns) -> list[Suspect]:
    answers = _answers(trials, name)
    if not answers:
        return []
    request = ("suspects", name, answers, trials.references.profiles(name, trials.workers))
    return _ask(trials, name, stand_ins, trials.manifest.limits.cases, request, _SUSPECTS) or []


def _search(
    trials: Trials, result: ExerciseResult, stand_ins: StandIns, mode: str, suspects: list[Suspect]
) -> Findings:
    name, limits = result.name, trials.manifest.limits
    answers = _answers(trials, name)
    mistakes = trials.references.hints(name, trials.workers).signatures if answers else []
    evidence = {
        "answers": answers,
        "near": [[m.wrong[case] for m in mistakes if case in m.wrong] for case in range(len(answers))],
        "calls": [
            [call.args, call.kwargs, _outcome(call), passed]
            for passed in (False, True)
            for call in _calls_of_tests(trials, result, passed)
        ],
        "suspects": worth_editing(suspects),
    }
    seconds = min(limits.cases, trials.manifest.exercise(name).seconds) if mode == "glance" else limits.search
    request = ("search", name, mode, trials.suite.donors(name), evidence)
    return _ask(trials, name, stand_ins, seconds, request, _FINDINGS) or Findings()


def _answers(trials: Trials, name: str) -> list[Any]:
    """Those of the public cases. A probe cannot run in a worker."""
    has_cases = any(not case.probe for case in trials.suite.cases[name])
    return [outcome.value for outcome in trials.references.answers(name, trials.workers)] if has_cases else []


def _ask(
    trials: Trials, name: str, stand_ins: StandIns, seconds: float, request: tuple[Any, ...], form: TypeAdapter[_Reply]
) -> _Reply | None:
    """One request, of a worker that is then thrown away. None if it gives no answer of that form in time."""
    with closing(
        Attempt(trials.suite, name, trials.workers, trials.manifest.limits.checking, seconds=seconds)
    ) as attempt:
        worker = attempt.worker(trials.load(name, stand_ins))
        worker.begin_test()
        try:
            return form.validate_python(worker.request(*request))
        except GraderFault:
            raise
        except (Stopped, Exception):
            return None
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
