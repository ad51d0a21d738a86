"""Grading one hand-in: first every exercise's tests, and then an explanation and a score for each that failed."""

from collections.abc import Iterator
from dataclasses import replace

from seqcheck.core.text import shorten
from seqcheck.explain.repair.patch import Patch
from seqcheck.source.blocks import code_digest
from seqlab.core.errors import GraderFault
from seqlab.core.exercise_result import ExerciseResult
from seqlab.grading import scoring
from seqlab.grading.judge.examining import Examination
from seqlab.grading.judge.protocol import Reply
from seqlab.grading.judge.runs import OWN, Runs
from seqlab.grading.scoring import Evidence, StandIns

MAX_NOTICES = 20
_NO_ATTEMPT = "On inputs that you have not seen, it shows none of the work that is asked for."


class Grading:
    def __init__(self, runs: Runs) -> None:
        self.runs, self.request, self.manifest = runs, runs.request, runs.suite.manifest
        self.results: dict[str, ExerciseResult] = {}
        self.shortcuts: set[str] = set()  # Exercises that are no real attempt.
        self.doubtful: set[str] = set()  # Those of them that a person is to look at.
        self.patch = Patch()  # All that has been mended, and charged for, so far.
        self.mended: set[str] = set()  # The exercises that it makes right, and the names that it changes.

    def replies(self) -> Iterator[Reply]:
        runs, request = self.runs, self.request
        yield Reply(texts=[f"Skipped {shorten(notice, 400)}" for notice in runs.survey.notices[:MAX_NOTICES]])
        for name in request.exercises:
            yield self._scored(name, *self._best_run(name), None)
        runs.workers.renew()
        for name in request.exercises if request.explain != "never" else ():
            yield from self._look_again(name)
        yield Reply(flags=sorted(runs.workers.account.flags))

    def _look_again(self, name: str) -> Iterator[Reply]:
        """Now that the exercises above it are understood, its stand-ins may differ."""
        first = self.results[name]
        if self.runs.workers.exhausted:
            first.review = first.status not in ("passed", "missing")
            yield Reply(exercise=first)
            return
        result, stand_ins = self._best_run(name)
        examination = Examination(self.runs, result, stand_ins, self._for_explaining(name, stand_ins))
        if result.status == "passed" and self.request.is_own:
            yield Reply(exercise=first, seconds=self.runs.seconds[name], texts=examination.objections())
        elif result.status != "passed" and self._is_its_own_fault(name, stand_ins):
            evidence = examination.carry_out()
            if evidence.patch and examination.may_be_shown and not evidence.patch.picks_a_guess:
                self.patch = self.patch.then(evidence.patch)
                self.mended |= {name, *examination.changed}
            yield self._scored(name, examination.result, stand_ins, evidence)
        elif result is not first:
            yield self._scored(name, result, stand_ins, None)

    def _best_run(self, name: str) -> tuple[ExerciseResult, StandIns]:
        """The run that decides an exercise's tests: its own if that passes, and otherwise the best of the choices."""
        runs = self.runs
        if self.request.is_own or self._passes_alone(name):
            return runs.run(name, OWN), OWN
        own, *helped = self._choices(name)
        if not self._faulty_prerequisites(name) and runs.run(name, own).status == "timeout":
            helped = helped[-1:]  # Each further run would most likely wait out the same loop.
        for choice in helped:
            if runs.run(name, choice).status in ("passed", "timeout"):
                return runs.run(name, choice), choice
        best = max([own, *helped], key=lambda choice: runs.run(name, choice).score)  # The first, in a tie.
        return runs.run(name, best), best

    def _passes_alone(self, name: str) -> bool:
        """Where a prerequisite has failed, its bug is not confirmed again, nor its endless loop waited out."""
        faulty = [self.results[other].status for other in self._faulty_prerequisites(name)]
        if not faulty:
            return self.runs.run(name, OWN).status == "passed"
        return "timeout" not in faulty and self.runs.passes(name, OWN)

    def _faulty_prerequisites(self, name: str) -> list[str]:
        earlier = [other for other in self.manifest.prerequisites(name) if other in self.results]
        faulty = [other for other in earlier if self.results[other].status not in ("passed", "missing")]
        return [other for other in faulty if other in self.runs.uses(name)]

    def _choices(self, name: str) -> list[StandIns]:
        graded = {other: self.results[other] for other in self.manifest.prerequisites(name) if other in self.results}
        written = [other for other, result in graded.items() if result.status != "missing"]
        if self.runs.uses(name).isdisjoint(written):
            written = []
        failed = [other for other in written if graded[other].status != "passed"]
        if name in self.manifest.tests.values():  # A plain test may be the only one to catch a prerequisite's fault.
            written = failed
        earlier = self.manifest.earlier if self.runs.uses_earlier_work(name) else {}
        helpers = self.mended.difference(self.manifest.homes).intersection(self.runs.survey.names.get(name, []))
        return scoring.stand_in_choices(written, failed, self.shortcuts, earlier, self.patch if helpers else Patch())

    def _is_its_own_fault(self, name: str, stand_ins: StandIns) -> bool:
        """Whether there is code to explain. A quiz has none, and nor has a stub, or what waits for one."""
        runs = self.runs
        waits = self.shortcuts.union(other for other, result in self.results.items() if result.status == "missing")
        is_waiting = any(other in waits for other in runs.ran_into(name, stand_ins))
        return not (self.manifest.exercise(name).quiz or runs.is_untouched(name) or is_waiting)

    def _for_explaining(self, name: str, decided: StandIns) -> StandIns:
        """Another exercise's fault is no mistake of this one, so it is mended, or else the reference stands in."""
        if self.request.is_own:
            return OWN
        unmended = [other for other in self._faulty_prerequisites(name) if other not in self.mended]
        return StandIns(tuple(other for other in unmended if other not in self.shortcuts), decided.stubs, self.patch)

    def _scored(self, name: str, run: ExerciseResult, stand_ins: StandIns, evidence: Evidence | None) -> Reply:
        """The exercise's result, from the run that decides its tests and all else that is known."""
        result, request = run.model_copy(), self.request
        if result.status not in ("passed", "missing") and not request.is_own:
            self._prove(name)
        is_stub = result.status == "missing" and evidence is None
        scored = (
            scoring.Score(0) if is_stub else scoring.score(result.max_score, result.checks, evidence, request.ladder)
        )
        result.score, result.rung, result.review = scored.points, scored.rung, scored.review
        result.near_miss = {"typo": 1, "one_edit": 1, "two_edits": 2}.get(scored.rung or "")
        result.replaced = self._replaced(result, stand_ins)
        if result.status == "missing" and evidence and (scored.is_attempt or scored.review):
            result.status, result.summary = "failed", "It stops at `raise NotImplementedError`."
        if not scored.is_attempt:
            self.shortcuts.add(name)
            self.doubtful |= {name} if scored.review else set()
            result.summary = result.summary or _NO_ATTEMPT
        if result.status != "passed" and (stubs := sorted(self.runs.uses(name).intersection(stand_ins.stubs))):
            result.summary = f"Write {', '.join(stubs)} first. What is there is no real attempt, and counts as a stub."
            result.review |= not self.doubtful.isdisjoint(stubs)
        if result.status not in ("passed", "missing"):
            helped = [f"Its tests ran with a right {', '.join(result.replaced)}."] if result.replaced else []
            result.steps = [*helped, *scored.steps]
        result.code_digest = code_digest(self.runs.texts, self.runs.survey.own.get(name, [name]))
        self.results[name] = result
        return Reply(exercise=result, is_attempt=scored.is_attempt, seconds=self.runs.seconds.get(name, 0.0))

    def _prove(self, name: str) -> None:
        """Before anyone loses points for an exercise, the reference must earn them all, here and with this seed."""
        for check in self.runs.reference(name).checks:
            if not check.passed and (name, check.title) not in self.request.voided:
                raise GraderFault(
                    f"The reference fails the test '{check.title}' of {name}, so the suite or this machine is at "
                    f"fault. Run 'seqlab verify {self.runs.suite.assignment.name}'."
                )

    def _replaced(self, result: ExerciseResult, stand_ins: StandIns) -> list[str]:
        """The stand-ins that made a difference: those that had failed, and those without which the tests give less."""
        name, earlier, runs = result.name, self.manifest.earlier, self.runs
        if stand_ins.patch:
            return sorted(self.mended.difference(self.manifest.homes).intersection(runs.survey.names[name]))
        if not stand_ins.reference:
            return []
        related = runs.uses(name) | set(self.manifest.prerequisites(name)) & earlier.keys()
        suspects = [other for other in stand_ins.reference if other in related] or list(stand_ins.reference)

        def matters(other: str) -> bool:
            absent = other in earlier and other not in self.request.modules
            failed = other in self.results and self.results[other].status != "passed"
            if absent or failed or len(suspects) == 1 or result.status == "timeout":
                return True
            without = replace(stand_ins, reference=tuple(n for n in stand_ins.reference if n != other))
            return runs.run(name, without).score < runs.run(name, stand_ins).score

        return [f"{other}.py" if other in earlier else other for other in list(filter(matters, suspects)) or suspects]
