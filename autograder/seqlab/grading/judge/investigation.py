"""Finding out why an exercise failed, from public inputs alone. Nothing here changes a score."""

from contextlib import closing
from dataclasses import asdict

from seqcheck.explain.examples import first_example
from seqcheck.explain.outcomes import wrong_values
from seqlab.core.exercise_result import ExerciseResult, Failure
from seqlab.grading.judge.attempt import Attempt
from seqlab.grading.judge.protocol import Reply, When
from seqlab.grading.judge.public import run_cases
from seqlab.grading.judge.trials import Trials
from seqlab.grading.scoring import StandIns


def investigate(trials: Trials, result: ExerciseResult, stand_ins: StandIns, reply: Reply) -> None:
    """Give the reply the outcomes of the public cases, and the result a counterexample.

    That takes a worker which has seen no hidden input. Only `verify` looks into an exercise that passed, and no
    student sees that, so the worker at hand will do.
    """
    suite, name, request = trials.suite, result.name, trials.request
    if suite.manifest.exercise(name).quiz or not _applies(request.cases, result):
        return
    if stand_ins.edits or set(result.replaced) & suite.homes.keys() or set(stand_ins.stubs) & trials.uses(name):
        return  # What a faulty prerequisite does to this exercise is no mistake of its own.
    searching = _applies(request.search, result) and not result.replaced
    answers = trials.references.answers(name, trials.workers)
    limits, fresh = suite.manifest.limits, searching or result.status != "passed"
    with closing(Attempt(suite, name, trials.workers, limits.checking, fresh, limits.cases)) as attempt:
        worker = attempt.worker(trials.load(name, hidden=False))
        reply.tried_cases, reply.outcomes = True, run_cases(suite, name, worker)
        if reply.outcomes is None:
            return
        if wrong_values(reply.outcomes, answers) and (
            mistake := trials.references.hints(name, trials.workers).diagnose(reply.outcomes)
        ):
            result.mistake, result.hint = mistake.id, mistake.hint
        if example := first_example(suite.cases[name], reply.outcomes, answers, suite.homes):
            result.counterexample = Failure(**asdict(example))
            return
        for search in suite.searches[name] if searching else []:
            check = attempt.check(search, trials.load(name))
            if check.failure and not attempt.stops:
                result.counterexample = check.failure
                return


def _applies(when: When, result: ExerciseResult) -> bool:
    return when == "always" or when == result.status == "failed"
