"""What a judge does with a request. For a submission: each exercise's score, and then the search for a cause."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from seqcheck.core.text import shorten
from seqlab.core.errors import GraderFault
from seqlab.core.exercise_result import ExerciseResult
from seqlab.grading import scoring
from seqlab.grading.judge.attempt import unrun
from seqlab.grading.judge.investigation import investigate
from seqlab.grading.judge.loading import Workers
from seqlab.grading.judge.locating import locate
from seqlab.grading.judge.protocol import Reply, Request
from seqlab.grading.judge.questioning import ask_about_code
from seqlab.grading.judge.reference import References
from seqlab.grading.judge.remote import Connection
from seqlab.grading.judge.suite import Suite
from seqlab.grading.judge.trials import OWN, Trials
from seqlab.grading.scoring import StandIns

MAX_NOTICES = 20
_BY_ROTE = (
    "On inputs that you have not seen, it gives one answer, gives back its input or fails. That earns what a stub does."
)


class Judge:
    def __init__(self, suite: Suite) -> None:
        self.suite, self.manifest, self.references = suite, suite.manifest, References(suite)

    def work(self, request: Request) -> Iterator[Reply]:
        with closing(Workers(self.suite.zygote, self.manifest.limits, self.manifest.ceiling)) as workers:
            if request.task == "canary":
                with closing(Connection(self.suite.zygote)) as worker:
                    yield Reply(texts=worker.request("reachable", request.paths))
            elif request.task == "record":
                yield from (Reply(hints=self.references.hints(name, workers)) for name in request.exercises)
            elif request.task == "question":
                yield Reply(own_code=ask_about_code(self.suite, request, workers))
            elif request.task == "memorise":
                yield Reply(
                    texts=[self.references.run(n, request.seed, workers).as_table(n) for n in request.exercises]
                )
            else:
                yield from self._grade(Trials(self.suite, self.references, request, workers))

    def _grade(self, trials: Trials) -> Iterator[Reply]:
        request = trials.request
        notices = trials.load("").survey.notices[:MAX_NOTICES]
        yield Reply(texts=[f"Skipped {shorten(notice, 400)}" for notice in notices])
        for name in request.exercises:
            if trials.workers.exhausted:
                summary = f"It was not run, since your hand-in had used all of its {self.manifest.ceiling:g} seconds."
                yield Reply(exercise=unrun(self.suite, name, "timeout", summary))
                continue
            result, stand_ins = self._score(trials, name)
            reply = Reply(exercise=result, seconds=trials.seconds.get(name, 0.0))
            if request.appraise and result.status != "missing":
                reply.effort = trials.effort(name)
            if not trials.workers.exhausted:
                investigate(trials, result, stand_ins, reply)
                locate(trials, result, stand_ins)
            yield reply
        yield Reply(flags=sorted(trials.workers.account.flags))

    def _score(self, trials: Trials, name: str) -> tuple[ExerciseResult, StandIns]:
        if trials.request.on_its_own:
            best, stand_ins = trials.run(name, OWN), OWN
        else:
            best, stand_ins = scoring.best_run(name, self.manifest, trials.graded, trials)
        result = trials.graded[name] = best.model_copy()
        if result.status not in ("passed", "missing") and not trials.request.on_its_own:
            self._prove(trials, name)
        if (score := scoring.final_score(result, trials)) < result.score:
            result.score, result.summary = score, _BY_ROTE
        elif result.status != "passed" and (stubs := sorted(trials.uses(name) & set(stand_ins.stubs))):
            result.summary = f"Write {', '.join(stubs)} first. What is there is no real attempt, and counts as a stub."
        if stand_ins.edits:
            result.replaced = [helper for helper, steps in trials.mended.items() if set(steps) <= set(stand_ins.edits)]
        elif stand_ins.reference:
            result.replaced = self._to_blame(trials, result, stand_ins)
        return result, stand_ins

    def _prove(self, trials: Trials, name: str) -> None:
        """Before anyone loses points for an exercise, the reference must earn them all, here and with this seed."""
        for check in trials.reference(name).checks:
            if not check.passed and (name, check.title) not in trials.request.voided:
                raise GraderFault(
                    f"The reference fails the test '{check.title}' of {name}, so the suite or this machine is at "
                    f"fault. Run 'seqlab verify {self.suite.assignment.name}'."
                )

    def _to_blame(self, trials: Trials, result: ExerciseResult, stand_ins: StandIns) -> list[str]:
        """The stand-ins that made a difference: those that had failed, and those without which the score drops."""
        name, earlier = result.name, self.manifest.earlier
        related = trials.uses(name) | set(self.manifest.prerequisites(name)) & earlier.keys()
        suspects = [other for other in stand_ins.reference if other in related] or list(stand_ins.reference)

        def matters(other: str) -> bool:
            absent = other in earlier and other not in trials.request.modules
            failed = other in trials.graded and trials.graded[other].status != "passed"
            if absent or failed or len(suspects) == 1 or trials.workers.exhausted:
                return True
            without = replace(stand_ins, reference=tuple(n for n in stand_ins.reference if n != other))
            return trials.run(name, without).score < result.score

        return [f"{other}.py" if other in earlier else other for other in list(filter(matters, suspects)) or suspects]
