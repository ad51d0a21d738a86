"""Examining an exercise that failed: a worker explains it, and the judge checks all that could raise its score."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, replace

from pydantic import TypeAdapter

from seqcheck.core.text import shorten
from seqcheck.explain.checkpoints import CheckpointResult
from seqcheck.explain.examples import example_of, snippet
from seqcheck.explain.explanation import MOST_LINES, MOST_TYPOS, Explanation
from seqcheck.explain.repair.patch import Patch, diff, without_typos
from seqlab.core.exercise_result import ExerciseResult, Failure, Location
from seqlab.course.mistakes import KINDS, Kind
from seqlab.grading.judge.effort import with_values, with_words
from seqlab.grading.judge.runs import Runs
from seqlab.grading.judge.transcript import Call
from seqlab.grading.scoring import Evidence, StandIns, place

Further = tuple[Call, str]  # A call of the reference, and the title of the test that made it.
_EXPLANATION, _COMPARISON = TypeAdapter(Explanation), TypeAdapter(CheckpointResult)
_MOST_PATCHES, _MOST_EDITS = 3, 2  # Patches that are put to the tests, and the edits of one.
_MOST_CALLS = {False: 40, True: 20}  # From the tests that failed, and from those that passed.
_LARGEST_PICTURES = 20_000  # Characters. A worker may send any.
_TOO_SLOW = (
    "It returns on small inputs, and runs out of time on larger ones. Look for work that is repeated inside a loop, "
    "for a search through every possibility, or for a loop that some input never leaves."
)


class Examination:
    """`result` gains what the student and staff are told.

    It comes from a run with the `decided` stand-ins. The others keep the faults of other exercises out of this one.
    """

    def __init__(self, runs: Runs, result: ExerciseResult, decided: StandIns, stand_ins: StandIns) -> None:
        self.runs, self.result, self.decided, self.stand_ins = runs, result.model_copy(), decided, stand_ins
        self.name, self.suite, self.limits = result.name, runs.suite, runs.suite.manifest.limits
        self.may_be_shown = not stand_ins.reference  # A worker that could read the reference has no say on the page.
        self.changed: set[str] = set()  # The names that the patch changes.
        failed = {check.title for check in result.checks if not check.passed}  # Two tests may share a title.
        self._passed = [check.title for check in result.checks if check.title not in failed]
        self._stays_slow = False

    def carry_out(self) -> Evidence:
        name, runs, result = self.name, self.runs, self.result
        self.cases, self.key = runs.oracle.cases(name, runs.workers, self._passed), runs.oracle.key(name, runs.workers)
        wants_lines = runs.request.explain == "always" and self.may_be_shown
        searched = self._explain(search=True) if wants_lines and result.status == "failed" else None
        explained = searched or self._explain(search=False)  # Code that sleeps or crashes is not worth a search.
        found = explained or Explanation()
        catalogued = self._catalogued_kind(found, Patch())
        if explained and (wants_lines or (not catalogued and self._may_gain())):
            found = self._confirmed(searched or self._explain(search=True) or found)
            catalogued = catalogued or (self._catalogued_kind(found, found.typos) if found.typos else None)
        patch = found.patches[0] if found.patches else Patch()
        ends_when_small = bool(explained) and all(outcome.ending != "ran on" for outcome in found.outcomes)
        is_too_slow = not patch and (self._stays_slow or (result.status == "timeout" and ends_when_small))
        self._tell(found, is_too_slow)
        is_right_when_small = bool(found.outcomes) and not self._is_wrong_in_public(found)
        only_raises = all(check.passed or check.reason.startswith("raised") for check in result.checks)
        gives_up = is_right_when_small and only_raises and any(c.hidden and c.passed for c in result.checks)
        evidence = with_words(runs, name, Evidence(patch, catalogued, found.resembles_an_idea, is_too_slow, gives_up))
        may_be_a_rewrite = patch.edits and not evidence.likeness
        if (patch or is_too_slow or gives_up or place(evidence)[0]) and not may_be_a_rewrite:
            return evidence
        return with_values(runs, name, self._helped(found.typos), evidence)

    def _is_wrong_in_public(self, found: Explanation) -> bool:
        return any(not self.cases[number].is_accepted for number in self.key.differences(found.outcomes))

    def _may_gain(self) -> bool:
        """Whether a patch could raise this score, or through a helper that of a later exercise."""
        request, result = self.runs.request, self.result
        has_helpers = len(self.runs.survey.own.get(self.name, [])) > 1
        is_below = result.score < request.ladder.typo * result.max_score
        return not request.is_own and (is_below or (has_helpers and request.ladder.typo > 0))

    def objections(self) -> list[str]:
        """For `verify`: what the public cases and the checkpoint have against a right solution."""
        runs, name = self.runs, self.name
        if self.suite.manifest.exercise(name).quiz or not self.suite.cases[name]:
            return []
        self.cases, self.key = self.suite.cases[name], runs.oracle.key(name, runs.workers, whole=False)
        found = self._explain(search=False)
        if found is None or sum(outcome.ending != "malformed" for outcome in found.outcomes) < len(self.cases):
            return [f"does not get through the public cases, which have {self.limits.cases:g} s and must be short"]
        if found.example is not None:
            example = self._example(found)
            values = f"expected {example.expected}, got {example.actual}"
            return [f"gets a counterexample: {values}. {example.note}\n{example.call}"]
        if name not in self.suite.declared.checkpoints:
            return []
        loaded = runs.load(name, hidden=False)
        comparison = (
            runs.workers.ask(loaded, name, self.limits.cases, _COMPARISON, "compare", name) or CheckpointResult()
        )
        if comparison.verdict == "missed":
            return [f"does not meet its checkpoint, which may lack a route:\n{comparison.text}"]
        if comparison.verdict == "unknown" and runs.request.modules == self.suite.reference:
            return ["does not meet its checkpoint: it fills no table that tests/checkpoints.py declares"]
        is_astray = comparison.verdict == "met" and not comparison.result_is_right
        return ["does not give the result that tests/checkpoints.py declares"] if is_astray else []

    def _explain(self, search: bool, typos: Patch | None = None, calls: Sequence[Further] = ()) -> Explanation | None:
        """The same call as in a local check. None if the code has to be stopped."""
        runs, name = self.runs, self.name
        stand_ins = replace(self.stand_ins, patch=self.stand_ins.patch.then(typos or Patch()))
        further = [[call.input, test, asdict(call.outcome)] for call, test in calls]
        request = ("explain", name, json.dumps(asdict(self.key)), self._passed, search, further)
        seconds = self.limits.search if search else self.limits.cases
        found = runs.workers.ask(runs.load(name, stand_ins, hidden=False), name, seconds, _EXPLANATION, *request)
        is_sound = (
            found and len(found.outcomes) <= len(self.cases) and (found.example or 0) < max(len(found.outcomes), 1)
        )
        return found if is_sound else None

    def _confirmed(self, found: Explanation) -> Explanation:
        """With only such patches as pass the whole suite. If the public cases were too few, the tests' calls are added.

        A worker that has seen those is believed in nothing but the numbers of edits and of lines.
        """
        if patches := self._passing(found.patches):
            return replace(found, patches=patches)
        cases_were_enough = self._is_wrong_in_public(found) and not found.patches
        calls = [] if cases_were_enough or self._stays_slow else self._calls_of_tests()
        further = self._explain(search=True, typos=found.typos, calls=calls) if calls else None
        if further is None:
            return replace(found, patches=[])
        patches = self._passing([found.typos.then(patch) for patch in further.patches if not patch.typos])
        suspects = [*further.typos.places, *further.suspects]
        return replace(found, patches=patches, suspects=found.suspects or suspects, ending=further.ending)

    def _passing(self, patches: list[Patch]) -> list[Patch]:
        """The first that passes every test, and the rivals after it, whose lines are worth a look too."""
        small = [p for p in patches if p and len(p.edits) <= _MOST_EDITS and len(p.typos) <= MOST_TYPOS]
        for number, patch in enumerate(small[:_MOST_PATCHES]):
            failure = self.runs.first_failure(self.name, self._helped(patch))
            if failure is None:
                return small[number:]
            if failure == "timeout":  # The next would hardly be quicker.
                self._stays_slow = True
                break
        return []

    def _helped(self, patch: Patch) -> StandIns:
        """For a run of the hidden tests, in which the student's earlier assignments must cost nothing either."""
        is_own = self.runs.request.is_own or not self.runs.uses_earlier_work(self.name)
        reference = (*self.stand_ins.reference, *([] if is_own else self.suite.manifest.earlier))
        return StandIns(reference, self.stand_ins.stubs, self.stand_ins.patch.then(patch))

    def _calls_of_tests(self) -> list[Further]:
        """Some of the reference's calls in each test that failed, and then in each that passed, the smallest first."""
        chosen = []
        for passed, most in _MOST_CALLS.items():
            by_test = zip(self.runs.reference(self.name).calls, self.result.checks)
            groups = [(calls, c.title) for calls, c in by_test if calls and c.passed == passed and not c.voided]
            each = 1 + most // max(len(groups), 1)
            spread = [(call, test) for calls, test in groups for call in calls[:: 1 + len(calls) // each]]
            chosen += sorted(spread, key=lambda further: further[0].size)
        return chosen

    def _catalogued_kind(self, found: Explanation, typos: Patch) -> Kind | None:
        """That of a mistake with the same outcomes on the public cases, which ship in the handout, and in the tests."""
        runs, name = self.runs, self.name
        outcomes, stand_ins = (found.without_typos, self._helped(typos)) if typos else (found.outcomes, self.decided)
        if len(outcomes) < len(self.cases) or self.result.status == "timeout":
            return None
        if name in runs.load(name, stand_ins).survey.unusable:
            return None
        wrong = self.key.differences(outcomes)
        alike = [m for m, known in zip(runs.oracle.mistakes(name), self.key.mistakes) if m.kind and known.equals(wrong)]
        for mistake in sorted(alike, key=lambda mistake: KINDS.index(mistake.kind)):
            if runs.request.is_own and runs.request.modules[mistake.module].text == mistake.text:
                return mistake.kind
            if mistake.kind != "exponential":
                theirs = runs.oracle.run_mistake(mistake, runs.request.seed, runs.workers)
                if runs.whole(name, stand_ins).behaves_as(theirs):
                    return mistake.kind
        return None

    def _tell(self, found: Explanation, is_too_slow: bool) -> None:
        result = self.result
        mistake = next((m for m in self.key.mistakes if found.mistake and m.id == found.mistake.id and m.hint), None)
        result.mistake = mistake.id if mistake else None
        if self.may_be_shown:
            result.hint, result.first_wrong = shorten(found.hint, 3000) or None, shorten(found.first_wrong, 3000)
            result.pictures = found.pictures if len(repr(found.pictures)) <= _LARGEST_PICTURES else []
            result.location = self._location(found) if self.runs.request.explain == "always" else None
        else:
            result.hint = mistake.hint if mistake else None
        if is_too_slow and not result.hint:
            result.hint = _TOO_SLOW
        if found.example is not None:
            result.counterexample = self._example(found)
        if found.patches:
            result.edit = self._diff(found.patches[0])
        behaviour = [(outcome.ending, _coarsely(outcome.value)) for outcome in found.outcomes]
        verdicts = [check.passed for check in result.checks]
        result.behaviour = "sha-" + hashlib.sha256(ascii([behaviour, verdicts]).encode()).hexdigest()[:12]

    def _example(self, found: Explanation) -> Failure:
        number, homes = found.example or 0, self.suite.homes
        case, right = self.cases[number], self.key.outcomes[number]
        if self.may_be_shown:
            return Failure(**asdict(example_of(case, found.outcomes[number], right, homes)))
        even_so = f"Your code gets this wrong even with a correct {', '.join(self.stand_ins.reference)}."
        note = f"{case.note if isinstance(case.note, str) else ''}\n{even_so}".strip()
        return Failure(call=snippet(case, homes), expected=right.shown, note=note)

    def _location(self, found: Explanation) -> Location | None:
        """The lines that share a file, and a notebook's cell, with the very first. A worker may name any."""
        sources = {source.filename: source for source in self.runs.request.modules.values()}
        places = found.places or self.runs.survey.broken.get(self.name, [])
        real = [
            (file, line) for file, line in places if file in sources and 0 < line <= sources[file].text.count("\n") + 1
        ]
        if not real:
            return None
        source = sources[real[0][0]]
        cell, _ = source.cell_and_line(real[0][1])
        within = [source.cell_and_line(line) for file, line in real if file == source.filename]
        lines = [line for other, line in within if other == cell][:MOST_LINES]
        evidence = found.evidence if found.places else "exception"
        return Location(file=source.filename, lines=sorted(lines), evidence=evidence, cell=cell)

    def _diff(self, patch: Patch) -> str:
        """Made by a worker that had not yet run any of the student's code. It also notes which names change."""
        before = without_typos(self.runs.request.modules, self.stand_ins.patch.typos)
        after = without_typos(before, patch.typos)
        texts = [diff(old.text, new.text) for old, new in dict(zip(before.values(), after.values())).items()]
        loaded = self.runs.load(self.name, self._helped(patch))
        made = loaded.edited[len(self.stand_ins.patch.edits) :]
        self.changed = {name for name, _ in made} | {typo.name for typo in patch.typos}
        return "\n".join(filter(None, [*texts, *(text for _, text in made)]))


def _coarsely(value: object) -> object:
    """Rounded so that like behaviour has one digest."""
    if isinstance(value, list | dict):
        return [_coarsely(item) for item in (sorted(value.items()) if isinstance(value, dict) else value)]
    return f"{value:.3g}" if isinstance(value, int | float) else value
