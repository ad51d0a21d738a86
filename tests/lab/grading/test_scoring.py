"""The rules on scores, held in a world of made-up exercises with no process in it."""

from dataclasses import dataclass, replace
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqcheck.core.manifest import Exercise, Manifest
from seqcheck.explain.repair.patch import Edit, Patch, Typo
from seqlab.core.exercise_result import Check, ExerciseResult
from seqlab.course.settings import NO_LADDER, NearMiss
from seqlab.grading import scoring
from seqlab.grading.judge import judge
from seqlab.grading.judge.protocol import Request
from seqlab.grading.judge.workers import Survey
from seqlab.grading.scoring import Evidence

NAMES, TESTS, POINTS = "abcd", range(3), 12
MANIFEST = Manifest(1, "", [Exercise(name, "m", POINTS, needs=list(NAMES[:i])) for i, name in enumerate(NAMES)])
TYPO, EDIT = Typo("m.py", (), 1, "", ""), Edit("m.py", 1, 1, 1, 1)
ROTE, REAL = Evidence(results="rote"), Evidence(results="varied", progress=0.3, size=1)
seeded = settings(max_examples=50, derandomize=True, deadline=None, database=None)
tests = st.frozensets(st.sampled_from(TESTS))


@dataclass(frozen=True)
class Work:
    kind: str = "real"  # Or "stub", or "rote".
    calls: frozenset = frozenset()
    fails: frozenset = frozenset()  # Its own tests.
    breaks: frozenset = frozenset()  # The tests of whatever calls it, which its own tests need not show.


class World:
    """Stands in for the runs of a hand-in."""

    def __init__(self, works, voided=frozenset()):
        self.works, self.voided = works, voided
        self.request, self.suite = Request(exercises=list(NAMES)), SimpleNamespace(manifest=MANIFEST)
        self.survey, self.seconds, self.texts = Survey(unusable={}), {}, []
        self.workers = SimpleNamespace(renew=lambda: None, exhausted=False, account=SimpleNamespace(flags=[]))

    def failing(self, name, stand_ins, own=True):
        work = self.works[name]
        if name in stand_ins.stubs or work.kind == "stub":
            return set(TESTS)
        found = set() if name in stand_ins.reference else set(work.fails if own else work.breaks)
        return found.union(*(self.failing(other, stand_ins, own=False) for other in work.calls))

    def run(self, name, stand_ins):
        if self.is_untouched(name):
            return ExerciseResult(name=name, score=0, max_score=POINTS, status="missing")
        failing = {test for test in self.failing(name, stand_ins) if (name, test) not in self.voided}
        checks = [
            Check(title="", hidden=t > 0, points=4, passed=t not in failing, at_most=1 if t else 0.5) for t in TESTS
        ]
        status, score = "failed" if failing else "passed", scoring.tests_points(POINTS, checks)
        return ExerciseResult(name=name, score=score, max_score=POINTS, status=status, checks=checks)

    def passes(self, name, stand_ins):
        return self.run(name, stand_ins).status == "passed"

    def uses(self, name):
        return {other for called in self.works[name].calls for other in {called, *self.uses(called)}}

    def ran_into(self, name, stand_ins):
        return {other for other in self.uses(name) if other in stand_ins.stubs or self.is_untouched(other)}

    def is_untouched(self, name):
        return self.works[name].kind == "stub"

    def uses_earlier_work(self, name):
        return False

    def reference(self, name):
        return SimpleNamespace(checks=[])

    def scores(self):
        def examination(runs, result, *_):
            evidence = ROTE if self.works[result.name].kind == "rote" else REAL
            return SimpleNamespace(result=result, carry_out=lambda: evidence)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(judge, "Examination", examination)
            return {
                reply.exercise.name: reply.exercise.score for reply in judge.Grading(self).replies() if reply.exercise
            }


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
@given(classes(), st.sampled_from(NAMES), st.booleans())
def test_a_shortcut_earns_and_unlocks_what_a_stub_does(works, name, passes_the_visible_test):
    fails = frozenset(TESTS) - {0} if passes_the_visible_test else frozenset(TESTS)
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
    before = scoring.tests_points(points, checks)
    assert (before == points) == all(check.passed for check in checks)
    assert (scoring.score(points, checks, Evidence(Patch((TYPO,))), NearMiss()).points == points) == (before == points)
    data.draw(st.sampled_from(checks)).passed = True
    assert 0 <= before <= scoring.tests_points(points, checks) <= points


def scored(evidence, ladder=NearMiss()):  # noqa: B008
    return scoring.score(100, [Check(title="", hidden=True, points=100, passed=False)], evidence, ladder)


@pytest.mark.parametrize(
    ("evidence", "points", "review"),
    [
        (Evidence(Patch((TYPO, TYPO))), 85, False),
        (Evidence(Patch((TYPO,), (EDIT,))), 70, False),
        (Evidence(Patch((), (EDIT, EDIT)), "slip", size=1), 70, False),
        (Evidence(Patch((), (EDIT, EDIT))), 45, False),
        (Evidence(Patch((), (EDIT,)), "idea", size=1), 30, False),
        (Evidence(Patch((), (EDIT,), picks_a_guess=True), size=1), 0, True),
        (Evidence(is_too_slow=True, progress=1, size=1), 0, True),
        (Evidence(results="varied", size=1), 0, True),
        (ROTE, 0, False),
    ],
)
def test_the_rungs(evidence, points, review):
    assert (scored(evidence).points, scored(evidence).review) == (points, review)
    assert scored(evidence, NO_LADDER).points == 0


@pytest.mark.parametrize(
    ("setting", "shares"),
    [
        ({}, (0.85, 0.7, 0.45, 0.3)),
        (False, (0, 0, 0, 0)),
        ({"one_edit": 0.6, "two_edits": 0.4}, (0.85, 0.6, 0.4, 0.3)),
        ({"one_edit": 0.25}, (0.85, 0.25, 0.25, 0.25)),
        ({"one_edit": 0.9}, (0.9, 0.9, 0.45, 0.3)),
    ],
)
def test_a_missing_share_is_its_default_where_the_order_allows(setting, shares):
    assert tuple(NearMiss.model_validate(setting).model_dump().values()) == shares


def test_shares_that_are_out_of_order_are_refused():
    with pytest.raises(ValueError, match="one more bug would earn points"):
        NearMiss(one_edit=0.4, two_edits=0.6)
