"""The runs of one hand-in's tests, each made once and as cheaply as is safe."""

from functools import cached_property

from seqcheck.core.text import shorten
from seqcheck.explain.repair.patch import without_typos
from seqcheck.source.blocks import code_digest
from seqlab.core.exercise_result import ExerciseResult
from seqlab.grading.judge.oracle import Oracle, ReferenceRun
from seqlab.grading.judge.protocol import Request
from seqlab.grading.judge.testing import SuiteRun, unrun
from seqlab.grading.judge.workers import Loaded, Survey, Workers
from seqlab.grading.scoring import StandIns

OWN = StandIns()
_CHECKING_FACTOR = 4  # Tests may take this many times as long over a student's results as over the reference's.


class Runs:
    def __init__(self, oracle: Oracle, request: Request, workers: Workers) -> None:
        self.oracle, self.suite, self.request, self.workers = oracle, oracle.suite, request, workers
        self.texts = [source.text for source in dict.fromkeys(request.modules.values())]
        self.seconds: dict[str, float] = {}  # What the student's own run of each exercise took.
        self._made: dict[tuple[str, StandIns], SuiteRun] = {}  # Those that count.
        self._failing: set[tuple[str, StandIns]] = set()  # Those that were given up at a first failure.

    @cached_property
    def survey(self) -> Survey:
        return self.load("").survey

    def reference(self, name: str) -> ReferenceRun:
        return self.oracle.run(name, self.request.seed, self.workers)

    def load(self, name: str, stand_ins: StandIns = OWN, hidden: bool = True) -> Loaded:
        patch = stand_ins.patch
        program = self.suite.program(without_typos(self.request.modules, patch.typos), stand_ins)
        is_special = stand_ins.stubs or patch or set(stand_ins.reference) & self.suite.homes.keys()
        names = [name] if is_special else self.request.exercises  # One survey serves them all.
        return self.workers.load(program if hidden else self.suite.as_handout_has_it(program), names, patch.edits)

    def run(self, name: str, stand_ins: StandIns) -> ExerciseResult:
        """Where the student's code could read the reference, only verdicts leave the run."""
        if self.workers.exhausted and (name, stand_ins) not in self._made:
            seconds = self.suite.manifest.limits.submission
            return unrun(
                self.suite, name, "timeout", f"It was not run, since loading your files took {seconds:g} seconds."
            )
        if unusable := self.load(name, stand_ins).survey.unusable.get(name):
            result = unrun(self.suite, name, unusable[0], shorten(unusable[1]))
        else:
            result = self.whole(name, stand_ins).result
        return result.verdicts_only() if stand_ins.reference else result

    def whole(self, name: str, stand_ins: StandIns) -> SuiteRun:
        """A fork costs more than most exercises, so a used worker is tried first. Only a clean pass counts there."""
        if (name, stand_ins) not in self._made:
            run = self._run(name, stand_ins, fresh=(name, stand_ins) in self._failing)
            if run.result.status != "passed" and run.borrowed:
                run = self._run(name, stand_ins, fresh=True)
            if run.result.status != "passed" and run.checking >= run.checking_limit:
                needed = _CHECKING_FACTOR * self.reference(name).checking_seconds
                run = (
                    self._run(name, stand_ins, fresh=True, checking_limit=needed)
                    if needed > run.checking_limit
                    else run
                )
            self._made[name, stand_ins] = run
            if stand_ins == OWN:
                self.seconds[name] = run.spent
        return self._made[name, stand_ins]

    def passes(self, name: str, stand_ins: StandIns) -> bool:
        return self.first_failure(name, stand_ins) is None

    def first_failure(self, name: str, stand_ins: StandIns) -> str | None:
        """The status of a run that ends at its first failure, or None if it has none."""
        if (name, stand_ins) in self._failing or name in self.load(name, stand_ins).survey.unusable:
            return "failed"
        run = self._made.get((name, stand_ins)) or self._run(name, stand_ins, fresh=bool(stand_ins.patch), hasty=True)
        if run.result.status != "passed":
            self._failing.add((name, stand_ins))
            return run.result.status
        self._made[name, stand_ins] = run
        return None

    def ran_into(self, name: str, stand_ins: StandIns) -> set[str]:
        """The other exercises whose stubs stopped its tests."""
        run = self._made.get((name, stand_ins))
        return {stub for stub in run.unwritten if stub and stub != name} if run else set()

    def is_untouched(self, name: str) -> bool:
        """Whether it is absent, or as it was handed out."""
        is_missing = self.survey.unusable.get(name, ("", ""))[0] == "missing"
        return is_missing or code_digest(self.texts, [name]) == self.suite.stub_digest(name)

    def uses(self, name: str) -> set[str]:
        """The other exercises that the student's code for this one may call, or that its tests do."""
        return self._names_in_play(name) & self.suite.homes.keys() - {name}

    def uses_earlier_work(self, name: str) -> bool:
        return name in self.survey.unusable or not self._names_in_play(name).isdisjoint(self.suite.earlier_names)

    def _names_in_play(self, name: str) -> set[str]:
        """A class, or a default value, may fail to load through a prerequisite. Its tests then call nothing."""
        starts = {name} if name in self.survey.unusable else self.reference(name).asked_for | {name}
        return {other for start in starts for other in [start, *self.survey.names.get(start, [])]}

    def _run(
        self, name: str, stand_ins: StandIns, fresh: bool, hasty: bool = False, checking_limit: float | None = None
    ) -> SuiteRun:
        """A `hasty` run ends at its first failure, as does one in a used worker."""
        run = SuiteRun(self.suite, name, self.workers, checking_limit or self.suite.manifest.limits.checking, fresh)
        for test in self.suite.tests[name]:
            if (name, test.title) in self.request.voided or (test.hidden and not self.request.with_hidden):
                run.void(test)
            elif not run.check(test, self.load(name, stand_ins, test.hidden)) and (hasty or run.borrowed):
                break
        run.close()
        return run
