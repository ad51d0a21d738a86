"""The runs of one submission that the scoring rule asks for, each made once and as cheaply as is safe."""

from collections.abc import Hashable
from contextlib import closing

from seqcheck.core.text import shorten
from seqcheck.explain.repair.running import Place
from seqcheck.explain.repair.workbench import BORROWED, Step
from seqcheck.source.effort import effort
from seqcheck.source.program import Program
from seqlab.core.errors import GraderFault
from seqlab.core.exercise_result import Check, ExerciseResult
from seqlab.grading.attempts import RAISES, Observation, appraise, gist, is_convincing, is_varied
from seqlab.grading.judge.attempt import Attempt, unrun
from seqlab.grading.judge.loading import Loaded, Workers
from seqlab.grading.judge.protocol import Request
from seqlab.grading.judge.reference import ReferenceRun, References
from seqlab.grading.judge.remote import Student
from seqlab.grading.judge.suite import Suite
from seqlab.grading.judge.watchdog import Stopped
from seqlab.grading.scoring import Effort, StandIns

OWN = StandIns()
_CHECKING_FACTOR = 4  # Tests may take this many times as long over a student's results as over the reference's.


class Trials:
    """The `Evidence` of `scoring`."""

    def __init__(self, suite: Suite, references: References, request: Request, workers: Workers) -> None:
        self.suite, self.references, self.request, self.workers = suite, references, request, workers
        self.manifest = suite.manifest
        self.graded: dict[str, ExerciseResult] = {}
        self.seconds: dict[str, float] = {}  # What the student's own run of each exercise took.
        self._runs: dict[tuple[str, StandIns], ExerciseResult] = {}
        self.mended: dict[str, tuple[Step, ...]] = {}  # The edits that repair a helper, by its name.
        self.sighted: dict[str, list[Place]] = {}  # The lines that each exercise's checkpoint pointed at.
        self._efforts: dict[str, Effort] = {}

    def reference(self, name: str) -> ReferenceRun:
        return self.references.run(name, self.request.seed, self.workers)

    def load(self, name: str, stand_ins: StandIns = OWN, hidden: bool = True) -> Loaded:
        program = self.suite.program(self.request.modules, stand_ins)
        is_special = stand_ins.stubs or stand_ins.edits or set(stand_ins.reference) & self.suite.homes.keys()
        names = [name] if is_special else self.request.exercises  # One survey serves them all.
        donors = self.suite.donors(name) if any(step.tier == BORROWED for step in stand_ins.edits) else []
        program = program if hidden else self.suite.as_handout_has_it(program)
        return self.workers.load(program, names, stand_ins.edits, donors)

    def run(self, name: str, stand_ins: StandIns) -> ExerciseResult:
        if (name, stand_ins) not in self._runs:
            result = self._confirmed(name, stand_ins)
            self._runs[name, stand_ins] = result.verdicts_only() if stand_ins.reference or stand_ins.edits else result
        return self._runs[name, stand_ins]

    def passes_alone(self, name: str) -> bool:
        """Where a prerequisite has failed, its bug is not confirmed again, nor its endless loop waited out."""
        statuses = {self.graded[n].status for n in self.manifest.prerequisites(name) if n in self.graded}
        if statuses <= {"passed", "missing"}:
            return self.run(name, OWN).status == "passed"
        used = {self.graded[n].status for n in self.uses(name) & self.graded.keys()}
        if used <= {"passed", "missing"} or name in self.load(name).survey.unusable:
            return self.run(name, OWN).status == "passed"
        if "timeout" in used:
            return False
        result, _ = self._attempt(name, OWN, fresh=False, hasty=True)
        if result.status == "passed":
            self._runs[name, OWN] = result
        return result.status == "passed"

    def passes(self, name: str, stand_ins: StandIns) -> bool:
        return self._attempt(name, stand_ins, fresh=False, hasty=True)[0].status == "passed"

    def mended_helpers(self, name: str) -> tuple[Step, ...]:
        helpers = self.load(name).survey.helpers.get(name, [])
        return tuple(
            dict.fromkeys(step for helper, steps in self.mended.items() if helper in helpers for step in steps)
        )

    def uses(self, name: str) -> set[str]:
        """The other exercises that the student's code for this one may call, or that its tests do."""
        survey = self.load(name).survey
        if name in survey.unusable:  # A class, or a default value, may fail to load through a prerequisite.
            return set(survey.reaches.get(name, []))
        starts = self.reference(name).asked_for | {name}
        return {other for start in starts for other in [start, *survey.reaches.get(start, [])]} - {name}

    def effort(self, name: str) -> Effort:
        if name not in self._efforts:
            checks = self.graded[name].checks
            plain_to_see = is_convincing(checks) or self.manifest.exercise(name).quiz or self.workers.exhausted
            self._efforts[name] = "real" if plain_to_see else appraise(self._observe(name, checks))
        return self._efforts[name]

    def _confirmed(self, name: str, stand_ins: StandIns) -> ExerciseResult:
        """A fork costs more than most exercises, so a used worker is tried first. Only a clean pass counts there."""
        if unusable := self.load(name, stand_ins).survey.unusable.get(name):
            return unrun(self.suite, name, unusable[0], shorten(unusable[1]))
        result, attempt = self._attempt(name, stand_ins, fresh=False)
        if result.status != "passed":
            usual = self.manifest.limits.checking
            needed = _CHECKING_FACTOR * self.reference(name).checking_seconds if attempt.checking >= usual else 0
            if attempt.borrowed or needed > usual:
                result, attempt = self._attempt(name, stand_ins, fresh=True, checking_limit=max(usual, needed))
        if stand_ins == OWN:
            self.seconds[name] = attempt.spent
        return result

    def _attempt(
        self, name: str, stand_ins: StandIns, fresh: bool, hasty: bool = False, checking_limit: float | None = None
    ) -> tuple[ExerciseResult, Attempt]:
        """A `hasty` attempt ends at its first failure, as does one in a used worker."""
        checks = []
        limit = checking_limit or self.manifest.limits.checking
        with closing(Attempt(self.suite, name, self.workers, limit, fresh)) as attempt:
            for test in self.suite.tests[name]:
                voided = (name, test.title) in self.request.voided
                checks.append(
                    attempt.voided(test) if voided else attempt.check(test, self.load(name, stand_ins, test.hidden))
                )
                if (hasty or attempt.borrowed) and not checks[-1].passed:
                    break
        return attempt.result(checks), attempt

    def _observe(self, name: str, checks: list[Check]) -> Observation:
        exercises = list(self.suite.homes)
        reference_size = effort([source.text for source in self.suite.reference.values()], name, exercises) or 0
        # A short caller of a stub is judged by what it would do with right prerequisites.
        helped = StandIns((*self.manifest.earlier, *sorted(self.uses(name) & set(self.manifest.prerequisites(name)))))
        helped = OWN if self.request.on_its_own else helped
        loaded, unseen = self.load(name, helped), self.reference(name).unseen
        size = self.workers.measure(Program(self.request.modules), name)
        loads = name not in loaded.survey.unusable
        return Observation(
            gists=self._gists(name, loaded) if loads and unseen else [],
            loads=loads and self.graded[name].status != "timeout",
            passes_visible=any(check.passed and not check.hidden and not check.voided for check in checks),
            size=reference_size if size is None else size,  # A lambda or an alias: only behaviour can tell.
            reference_size=reference_size,
        )

    def _gists(self, name: str, loaded: Loaded) -> list[Hashable]:
        """What the code gives on unseen inputs, until that is clearly varied. Nothing, if it has to be stopped."""
        unseen, gists = self.reference(name).unseen, list[Hashable]()
        with closing(Attempt(self.suite, name, self.workers, self.manifest.limits.checking)) as attempt:
            worker = attempt.worker(loaded)
            worker.watchdog.restart(min(self.manifest.limits.cases, self.manifest.exercise(name).seconds))
            for call in unseen:
                worker.begin_test()
                try:
                    with attempt.checking_clock():
                        result = getattr(Student(worker), name)(*call.args, **call.kwargs)
                        gists.append(gist(result, call.args))
                except Stopped as stop:
                    worker.stop(stop)
                    return gists if is_varied(gists) else []
                except GraderFault:
                    raise
                except Exception:
                    gists.append(RAISES)
                if is_varied(gists + [RAISES] * (len(unseen) - len(gists))):
                    break
        return gists
