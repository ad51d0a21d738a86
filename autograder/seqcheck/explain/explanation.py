"""`explain`: from a student's code and an answer key to one example, one hint and the lines to look at.

The evidence is ranked here and nowhere else: a patch, then a catalogued behaviour, then the trace, then general
remarks. The patch itself is never shown to a student.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

from seqcheck.core.picture import Picture
from seqcheck.explain import general_hints
from seqcheck.explain.cases import Case, Outcome
from seqcheck.explain.checkpoints import CheckpointResult, Declarations
from seqcheck.explain.drawing import draw
from seqcheck.explain.hints import first_fitting, first_wrong
from seqcheck.explain.key import AnswerKey, KnownMistake, method_digest
from seqcheck.explain.repair import typos
from seqcheck.explain.repair.patch import Patch, Typo
from seqcheck.explain.repair.search import Findings, Search, Trial
from seqcheck.explain.suspiciousness import Observation, Suspects
from seqcheck.explain.trace import AMPLE, SHORT, Trace, Tracer, run_cases
from seqcheck.explain.values import split_digests
from seqcheck.source.dataflow import ignores_an_argument
from seqcheck.source.loader import Loader, Unloadable
from seqcheck.source.program import Function, Place

Grounds = Literal["repair", "checkpoint", "exception", "timeout"]
MOST_LINES = 3
_UNUSED = "One of its arguments is never used, so whatever depends on that is missing."
_CONFIDENT = 0.7  # The least share of the odds that the lines shown must hold, where no patch bears them out.
_WORTH_SHOWING = 0.05  # The least odds of one such line.
_FOLLOWED = 5  # Failing cases whose values are read, and as many passing ones.
MOST_TYPOS, _MOST_READINGS = 3, 12  # In one exercise, and ways of mending one that are tried.


@dataclass(frozen=True)
class Explanation:
    """Why an exercise is wrong. Grading leaves out the patches that fail its tests, and the rest then follows."""

    outcomes: list[Outcome] = field(default_factory=list)  # On the public cases, up to one on which it runs on.
    example: int | None = None  # The case to show.
    patches: list[Patch] = field(default_factory=list)  # Each makes it right on every case.
    typos: Patch = field(default_factory=Patch)  # Those that had to be mended before it would run at all.
    without_typos: list[Outcome] = field(default_factory=list)  # Its outcomes once they are.
    mistake: KnownMistake | None = None
    resembles_an_idea: bool = False
    observed: str = ""  # A hint from the trace, or from a fault that is one whatever the result should have been.
    declared: str = ""  # The author's hint. It may guess at a cause, so a patch takes its place.
    general: str = ""  # How the outcome differs from the right one.
    comparison: CheckpointResult = field(default_factory=CheckpointResult)
    pictures: list[Picture] = field(default_factory=list)  # Of one run that goes wrong.
    suspects: list[Place] = field(default_factory=list)  # The likeliest first. Empty unless they stand out.
    ending: Grounds = "checkpoint"  # What the suspects rest on.

    @property
    def hint(self) -> str:
        if self.typos:
            return self.typos.typos[0].hint
        if self.mistake:
            return self.mistake.hint
        if self.patches and self.patches[0].edits:
            return f"{self.observed or self.general} {_about(self.patches)}".strip()
        return self.observed or self.declared or self.general

    @property
    def evidence(self) -> Grounds:
        return "repair" if self.patches else self.ending

    @property
    def places(self) -> list[Place]:
        """The lines to look at, the surest first."""
        patched = [place for patch in self.patches for place in patch.places]
        return list(dict.fromkeys([*self.typos.places, *(patched or self.suspects)]))[:MOST_LINES]

    @property
    def first_wrong(self) -> str:
        return "" if self.comparison.result_is_right else self.comparison.text


def explain(
    loader: Loader,
    name: str,
    cases: list[Case],
    key: AnswerKey,
    declared: Declarations,
    search: bool = True,
    calls: Sequence[tuple[Case, Outcome]] = (),
) -> Explanation:
    """Run an exercise on its public cases, and say why it is wrong. `calls` are further inputs for the search."""
    exercise = _Exercise(loader, name, cases, key, calls)
    traces = exercise.traces()
    found = _read(exercise, traces, declared)
    if not (search and (exercise.failures(traces) or exercise.unreadable())):
        return found
    with ExitStack() as stack:
        mended, traces = _proofread(exercise, traces, stack)
        if mended:  # What it does once it runs is what the catalogue can speak to.
            found = replace(found, typos=mended, without_typos=[trace.outcome for trace in traces[: len(cases)]])
        if exercise.unreadable():
            return found
        if not exercise.failures(traces):
            return replace(found, patches=[mended])
        findings, suspects = _locate(exercise, traces, found)
    return replace(
        found,
        patches=[mended.then(patch) for patch in findings.patches],
        resembles_an_idea=found.resembles_an_idea or findings.nears_an_idea,
        suspects=_standing_out(suspects.odds()),
    )


class _Exercise:
    """One exercise of a loaded program, with the inputs on which its right outcome is known."""

    def __init__(
        self, loader: Loader, name: str, cases: list[Case], key: AnswerKey, calls: Sequence[tuple[Case, Outcome]]
    ) -> None:
        self.loader, self.name, self.cases, self.tracer = loader, name, cases, Tracer(loader)
        self.key = replace(key, outcomes=[self._binding(case, right) for case, right in zip(cases, key.outcomes)])
        self.trials = [Trial(*pair, number) for number, pair in enumerate(zip(cases, self.key.outcomes))]
        self.trials += [Trial(case, self._binding(case, right)) for case, right in calls]

    def _binding(self, case: Case, right: Outcome) -> Outcome:
        """Where a test has accepted another outcome than the reference's, there is more than one right answer."""
        is_disputed = case.is_accepted and not self.tracer.run(case, is_trial=True).outcome.matches(right)
        return Outcome("anything") if is_disputed else right

    def own_names(self) -> set[str]:
        return self.loader.program.own_code(self.name, self.loader.manifest.homes)

    def functions(self) -> list[Function]:
        """Without any method that is as it was handed out, since the fault is not there."""
        functions = self.loader.program.functions(self.own_names())
        return [f for f in functions if not (self.key.given and method_digest(f) in self.key.given)]

    def unreadable(self) -> list[Place]:
        return [(source.filename, line) for source, line in typos.unreadable_lines(self.loader, self.own_names())]

    def traces(self) -> list[Trace]:
        fuel = [AMPLE if trial.number is None else self.key.fuel(trial.number) for trial in self.trials]
        return run_cases(self.tracer, [trial.case for trial in self.trials], fuel)

    def failures(self, traces: list[Trace]) -> list[Trace]:
        return [trace for trial, trace in zip(self.trials, traces) if not trace.outcome.matches(trial.right)]


def compare_with_checkpoint(loader: Loader, name: str, declared: Declarations) -> CheckpointResult:
    """The exercise's own table or layers beside the right ones."""
    if checkpoint := declared.checkpoints.get(name):
        tracer, program = Tracer(loader), loader.program
        with tracer.watching(program.functions(program.reach([name]))):  # Another exercise may fill the table.
            return checkpoint.compare(tracer.run(checkpoint.case))
    return CheckpointResult()


def _read(exercise: _Exercise, traces: list[Trace], declared: Declarations) -> Explanation:
    """All that the outcomes and the checkpoint say, which takes no search."""
    cases, key, failures = exercise.cases, exercise.key, exercise.failures(traces)
    outcomes = [trace.outcome for trace in traces[: len(key.outcomes)]]
    endings: dict[str, Grounds] = {"raised": "exception", "ran on": "timeout"}
    ending = endings.get(failures[0].outcome.ending, "checkpoint") if failures else "checkpoint"
    if unreadable := exercise.unreadable():  # Whatever runs is not what the student meant.
        hint = typos.about_line(exercise.loader.program, unreadable[0])
        return Explanation(outcomes, observed=hint, suspects=unreadable[:1], ending="exception")
    if not (wrong := key.differences(outcomes)):
        return Explanation(outcomes, ending=ending)
    mistake, seen = key.diagnose(cases, wrong), first_wrong(cases, key.outcomes, outcomes)
    comparison = compare_with_checkpoint(exercise.loader, exercise.name, declared)
    from_checkpoint = "" if comparison.result_is_right else comparison.hint
    wrong_cell = from_checkpoint if comparison.verdict == "missed" else ""
    in_general = [
        first_fitting(general_hints.LAST, seen),
        general_hints.in_plain_words(seen.outcome.remark) if seen.raised else "",
        from_checkpoint,
        _UNUSED if any(map(ignores_an_argument, exercise.functions())) else "",
        general_hints.about_the_case(seen),
    ]
    example = min(mistake.wrong if mistake else wrong)
    runs_on = any(outcome.ending == "ran on" for outcome in outcomes)  # A picture would use up the time for a search.
    drawn = [] if runs_on else draw(exercise.loader, exercise.name, declared, (cases[example], key.outcomes[example]))
    return Explanation(
        outcomes,
        example=example,
        mistake=mistake,
        resembles_an_idea=bool(mistake and mistake.is_idea),
        observed=first_fitting(general_hints.FIRST, seen) or wrong_cell,
        declared=first_fitting(declared.hints.get(exercise.name, []), seen),
        general=next(filter(None, in_general), ""),
        comparison=comparison,
        pictures=next((run.pictures for run in drawn if run.pictures and not run.is_right), []),
        ending=ending,
    )


def _proofread(exercise: _Exercise, traces: list[Trace], stack: ExitStack) -> tuple[Patch, list[Trace]]:
    """Mend the typos that stop the code, each in the way that gets it furthest, for as long as `stack` lasts."""
    loader, patch = exercise.loader, Patch()

    def mended(typo: Typo) -> ExitStack:
        scope = ExitStack()
        scope.enter_context(loader.rewritten(typo.mended(loader.program.sources[typo.filename])))
        return scope

    def merit(traces: list[Trace]) -> tuple[float, ...]:
        failures = exercise.failures(traces)
        first_error = min((line for _, line in exercise.unreadable()), default=float("inf"))
        reached = len({place for trace in failures for place in trace.path})
        return first_error, len(traces) - len(failures), -sum(bool(trace.error) for trace in failures), reached

    for _ in range(MOST_TYPOS):
        best, best_merit = None, merit(traces)
        for typo in islice(_typos_behind(exercise, traces), _MOST_READINGS):
            with mended(typo):
                after = exercise.traces()
                if merit(after) > best_merit:
                    best, best_merit = (typo, after), merit(after)
                if not (exercise.failures(after) or exercise.unreadable()):
                    break
        if best is None:
            break
        typo, traces = best
        stack.enter_context(mended(typo))
        patch = patch.then(Patch((typo,), places=((typo.filename, typo.shown),)))
    return patch, traces


def _typos_behind(exercise: _Exercise, traces: list[Trace]) -> Iterator[Typo]:
    loader = exercise.loader
    for source, line in typos.unreadable_lines(loader, exercise.own_names())[:1]:
        yield from typos.syntax_typos(source, line)
        return
    errors = [trace.error for trace in exercise.failures(traces) if trace.error]
    for error in {repr(error): error for error in errors}.values():
        yield from typos.name_typos((error.__cause__ or error) if isinstance(error, Unloadable) else error, loader)


def _locate(exercise: _Exercise, traces: list[Trace], found: Explanation) -> tuple[Findings, Suspects]:
    """Weigh the statements by their values, and then search for a patch, at the most suspect ones first."""
    functions, tracer, failures = exercise.functions(), exercise.tracer, exercise.failures(traces)
    pairs = list(zip(exercise.trials, traces))
    chosen = [pair for pair in pairs if pair[1] in failures][:_FOLLOWED]
    chosen += [pair for pair in pairs if pair[1] not in failures][:_FOLLOWED]
    observations, mistake = [], found.mistake
    with tracer.watching(functions):
        for trial, trace in chosen:
            right = set() if trial.number is None else exercise.key.right_values(trial.number)
            with_values = tracer.run(trial.case) if len(trace.path) < SHORT else trace
            observations.append(Observation(with_values, trace not in failures, right, trial.right.ending == "raised"))
        suspects = Suspects(exercise.name, functions, observations)
        if mistake and mistake.fault:
            suspects.mark_like(split_digests(mistake.fault), tracer.run(exercise.cases[min(mistake.wrong)]))
    suspects.mark("the checkpoint points at it", dict.fromkeys(found.comparison.places, 1))
    budget = exercise.loader.manifest.limits.search_work
    findings = Search(tracer, functions, exercise.key.mistakes, suspects.odds_of_every_line(), budget).run(
        exercise.trials, traces
    )
    suspects.mark("a mutation gains", findings.gains)
    suspects.mark("a mutation gains something", {place: 1 for place, gain in findings.gains.items() if gain})
    return findings, suspects


def _standing_out(odds: dict[Place, float]) -> list[Place]:
    """The likeliest few lines, if the fault is probably among them. A wrong pointer is worse than none."""
    likeliest = [place for place in list(odds)[:MOST_LINES] if odds[place] >= _WORTH_SHOWING]
    return likeliest if sum(odds[place] for place in likeliest) >= _CONFIDENT else []


def _about(patches: list[Patch]) -> str:
    """What sort of slip the patches undo. Where rivals differ in that, it is not known."""
    topics = {patch.topics for patch in patches}
    opening = "One small change is enough" if len(patches[0].edits) == 1 else "Two small changes are enough"
    if len(topics) > 1:
        return f"{opening} to mend it."
    return f"{opening} to mend it. Look at {', and at '.join(dict.fromkeys(patches[0].topics))}."
