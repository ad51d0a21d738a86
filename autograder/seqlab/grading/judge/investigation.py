"""Finding out why an exercise failed, from public inputs alone."""

from contextlib import closing
from dataclasses import asdict, replace

from seqcheck.core.checks import plain
from seqcheck.core.text import shorten
from seqcheck.explain.advice import Advice, advise
from seqcheck.explain.examples import Example, example_of, snippet
from seqcheck.explain.outcomes import Outcome, alike, wrong_values
from seqcheck.explain.sightings import Sighting
from seqlab.core.exercise_result import ExerciseResult, Failure
from seqlab.grading.judge.attempt import Attempt
from seqlab.grading.judge.locating import location_of
from seqlab.grading.judge.protocol import Reply, When
from seqlab.grading.judge.public import run_cases, run_checkpoint
from seqlab.grading.judge.trials import OWN, Trials
from seqlab.grading.scoring import StandIns

_NO_ROUTE = "It fills no table that tests/checkpoints.py declares."
_OTHER_RESULT = "Its result is not the one that tests/checkpoints.py declares."


def investigate(trials: Trials, result: ExerciseResult, stand_ins: StandIns, reply: Reply) -> None:
    """Give the result a hint, a counterexample and what first goes wrong, and the reply the cases' outcomes.

    That takes a worker which has seen no hidden input. Only `verify` looks into an exercise that passed, and no
    student sees that, so the worker at hand will do.
    """
    suite, name, request = trials.suite, result.name, trials.request
    if suite.manifest.exercise(name).quiz or not _is_wanted(trials, result) or set(stand_ins.stubs) & trials.uses(name):
        return
    helped = _right_prerequisites(trials, result, stand_ins)
    searching = _applies(request.search, result) and not result.replaced and helped == OWN
    answers = trials.references.answers(name, trials.workers)
    limits, fresh = suite.manifest.limits, searching or result.status != "passed"
    with closing(Attempt(suite, name, trials.workers, limits.checking, fresh, limits.cases)) as attempt:
        loaded = trials.load(name, helped, hidden=False)
        found = run_cases(suite, name, attempt.worker(loaded), metered=result.status not in ("passed", "failed"))
        reply.tried_cases, reply.outcomes = True, found if helped == OWN else None
        if found is None:
            return
        is_wrong = bool(wrong_values(found, answers))
        has_checkpoint = name in trials.references.guide.checkpoints
        looking = has_checkpoint and (result.status == "passed" if request.on_its_own else is_wrong)
        sighting = run_checkpoint(suite, name, attempt.worker(loaded)) if looking else Sighting()
        if helped != OWN:  # The worker could read the reference, so none of its text is kept.
            sighting = replace(sighting, text="", hint="")
        if is_wrong:
            _advise(trials, result, found, sighting, helped)
        if result.status != "passed":
            _note_sighting(trials, result, sighting)
        elif looking:
            result.first_wrong = _objection(sighting, is_reference=searching)
        for search in suite.searches[name] if searching and not result.counterexample else []:
            check = attempt.check(search, trials.load(name))
            if check.failure and not attempt.stops:
                result.counterexample = check.failure
                return


def _applies(when: When, result: ExerciseResult) -> bool:
    return when == "always" or when == result.status == "failed"


def _is_wanted(trials: Trials, result: ExerciseResult) -> bool:
    """Code that had to be stopped is tried too, if it has cases on which its lines can be counted."""
    name, when = result.name, trials.request.cases
    if when != "never" and result.status in ("timeout", "error"):
        has_cases = any(not case.probe for case in trials.suite.cases[name])
        return has_cases and name not in trials.load(name).survey.unusable
    return _applies(when, result)


def _right_prerequisites(trials: Trials, result: ExerciseResult, decided: StandIns) -> StandIns:
    """What a faulty prerequisite does to this exercise is no mistake of its own, so a right one stands in."""
    if trials.request.on_its_own:
        return OWN
    name, graded = result.name, trials.graded
    failed = {other for other in trials.uses(name) & graded.keys() if graded[other].status not in ("passed", "missing")}
    faulty = [other for other in trials.manifest.prerequisites(name) if other in failed or other in result.replaced]
    return StandIns(tuple(other for other in faulty if other in trials.suite.homes), edits=decided.edits)


def _advise(trials: Trials, result: ExerciseResult, found: list[Outcome], sighting: Sighting, helped: StandIns) -> None:
    suite, name = trials.suite, result.name
    hints = trials.references.hints(name, trials.workers)
    advice = advise(suite.cases[name], found, hints, trials.references.guide.hints.get(name, []), sighting)
    assert advice
    result.mistake, result.hint = advice.mistake, shorten(advice.hint, 3000) or None
    case, outcome, answer = suite.cases[name][advice.number], found[advice.number], hints.answers[advice.number]
    example = example_of(case, outcome, answer, suite.homes)
    if example and helped != OWN:
        example = _sealed_example(trials, name, advice, outcome, helped)
    result.counterexample = Failure(**asdict(example)) if example else None


def _sealed_example(trials: Trials, name: str, advice: Advice, outcome: Outcome, helped: StandIns) -> Example:
    """The worker could read the reference, so all that is shown comes from the course: at most a mistake's value."""
    case, homes = trials.suite.cases[name][advice.number], trials.suite.homes
    answer = trials.references.answers(name, trials.workers)[advice.number]
    example = Example(snippet(case, homes), answer.shown, None, case.note if isinstance(case.note, str) else "")
    for recorded in (outcomes[advice.number] for outcomes in trials.references.of_mistake(name, advice.mistake)):
        if case.view is plain and alike(recorded.value, outcome.value):
            example = example_of(case, recorded, answer, homes) or example
    others = ", ".join(helped.reference) or "helper"
    return replace(example, note=f"{example.note}\nYour code gets this wrong even with a correct {others}.".strip())


def _note_sighting(trials: Trials, result: ExerciseResult, sighting: Sighting) -> None:
    if sighting.result_is_right:
        return
    if trials.request.locate == "always":
        result.location = location_of(sighting.places, "checkpoint", trials.request.modules)
        trials.sighted[result.name] = sighting.places
    result.first_wrong = shorten(sighting.text, 3000)


def _objection(sighting: Sighting, is_reference: bool) -> str:
    """What is wrong with a checkpoint, given what it says of a right solution."""
    if sighting.verdict == "missed":
        return sighting.text
    if sighting.verdict == "unknown" and is_reference:
        return _NO_ROUTE
    return "" if sighting.result_is_right or sighting.verdict == "unknown" else _OTHER_RESULT
