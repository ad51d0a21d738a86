"""The rules on scores, held for the scoring rule alone, in a world of made-up exercises with no process in it."""

from dataclasses import dataclass, replace

from hypothesis import given, settings
from hypothesis import strategies as st

from seqcheck.core.manifest import Exercise, Manifest
from seqlab.core.exercise_result import Check, ExerciseResult
from seqlab.grading import scoring

NAMES, TESTS, POINTS = "abcd", range(3), 12
MANIFEST = Manifest(1, "", [Exercise(name, "m", POINTS, needs=list(NAMES[:i])) for i, name in enumerate(NAMES)])
seeded = settings(max_examples=50, derandomize=True, deadline=None, database=None)
tests = st.frozensets(st.sampled_from(TESTS))


@dataclass(frozen=True)
class Work:
    kind: str = "real"  # Or "stub", or "rote".
    calls: frozenset = frozenset()
    fails: frozenset = frozenset()  # Its own tests.
    breaks: frozenset = frozenset()  # The tests of whatever calls it, which its own tests need not show.


@dataclass
class World:
    works: dict
    voided: frozenset = frozenset()

    def failing(self, name, stand_ins, own=True):
        work = self.works[name]
        if name in stand_ins.stubs or work.kind == "stub":
            return set(TESTS)
        found = set() if name in stand_ins.reference else set(work.fails if own else work.breaks)
        return found.union(*(self.failing(other, stand_ins, own=False) for other in work.calls))

    def run(self, name, stand_ins):
        failing = {test for test in self.failing(name, stand_ins) if (name, test) not in self.voided}
        checks = [
            Check(title="", hidden=True, points=4, passed=t not in failing, at_most=1 if t else 0.5) for t in TESTS
        ]
        if self.works[name].kind == "stub":
            return ExerciseResult(name=name, score=0, max_score=POINTS, status="missing")
        status = "failed" if failing else "passed"
        return ExerciseResult(name=name, score=scoring.score_of(POINTS, checks), max_score=POINTS, status=status)

    def passes_alone(self, name):
        return self.run(name, scoring.StandIns()).status == "passed"

    def uses(self, name):
        return {other for called in self.works[name].calls for other in {called, *self.uses(called)}}

    def effort(self, name):
        return self.works[name].kind

    def mended_helpers(self, name):
        return ()

    def scores(self):
        graded = {}
        for name in NAMES:
            graded[name], _ = scoring.best_run(name, MANIFEST, graded, self)
        return {name: scoring.final_score(result, self) for name, result in graded.items()}


@st.composite
def classes(draw, kinds=("real", "real", "real", "stub")):
    calls = [draw(st.frozensets(st.sampled_from(NAMES[:i]))) if i else frozenset() for i in range(len(NAMES))]
    return {
        name: Work(draw(st.sampled_from(kinds)), calls[i], draw(tests), draw(tests)) for i, name in enumerate(NAMES)
    }


def at_least(higher, lower):
    return all(higher[name] >= lower[name] for name in NAMES)


@seeded
@given(classes(), st.sampled_from(NAMES))
def test_mending_a_function_lowers_no_score(works, name):
    mended = works | {name: Work(calls=works[name].calls)}
    assert at_least(World(mended).scores(), World(works).scores())


@seeded
@given(classes(), st.sampled_from(NAMES), st.sampled_from(TESTS))
def test_voiding_a_test_lowers_no_score(works, name, test):
    assert at_least(World(works, frozenset({(name, test)})).scores(), World(works).scores())


@seeded
@given(classes(), st.sampled_from(NAMES), tests)
def test_a_shortcut_earns_and_unlocks_what_a_stub_does(works, name, passed_by_luck):
    fails = frozenset(TESTS) - passed_by_luck | {0}
    shortcut = Work("rote", fails=fails, breaks=fails)
    assert World(works | {name: shortcut}).scores() == World(works | {name: Work("stub")}).scores()


@seeded
@given(classes(kinds=["real"]))
def test_each_exercise_pays_for_its_own_bugs_alone(works):
    alone = {name: replace(work, calls=frozenset()) for name, work in works.items()}
    assert World(works).scores() == World(alone).scores()


@seeded
@given(st.lists(st.tuples(st.floats(0.1, 5), st.booleans(), st.floats(0, 1)), min_size=1, max_size=6), st.data())
def test_passing_one_more_test_never_costs_and_only_a_clean_pass_earns_all(rows, data):
    checks = [Check(title="", hidden=True, points=p, passed=passed, at_most=cap) for p, passed, cap in rows]
    points = round(sum(check.points for check in checks), 2)
    before = scoring.score_of(points, checks)
    assert (before == points) == all(check.passed for check in checks)
    data.draw(st.sampled_from(checks)).passed = True
    assert 0 <= before <= scoring.score_of(points, checks) <= points
