"""Giving a failed exercise its `location`, and a near miss its credit."""

from dataclasses import replace

from seqcheck.explain.repair.running import Place
from seqcheck.explain.repair.workbench import BORROWED
from seqcheck.explain.sorts import hint_for_edits
from seqcheck.source.program import Source
from seqlab.core.exercise_result import Evidence, ExerciseResult, Location
from seqlab.grading import scoring
from seqlab.grading.judge.repairing import Confirmed, find_clues
from seqlab.grading.judge.suspicion import at_checkpoint, likeliest, stand_out
from seqlab.grading.judge.trials import Trials
from seqlab.grading.sandbox.divergence.blame import Suspect
from seqlab.grading.scoring import StandIns

_MOST_LINES = 3
_TOO_SLOW = (
    "It returns on small inputs, so look at how its work grows with the input: for work that is repeated inside a "
    "loop, or for a search through every possibility."
)


def locate(trials: Trials, result: ExerciseResult, stand_ins: StandIns) -> None:
    """`stand_ins` are those of the run that decided the score."""
    name, request = result.name, trials.request
    if result.status in ("passed", "missing") or trials.manifest.exercise(name).quiz or not _is_wanted(trials, result):
        return
    if set(stand_ins.stubs) & trials.uses(name):
        return
    survey = trials.load(name).survey
    if name in survey.unusable:
        result.location = location_of(survey.broken.get(name, []), "exception", request.modules)
        return
    helped = _without_others_faults(trials, name, stand_ins)
    clues = find_clues(trials, result, helped)
    suspects = at_checkpoint(clues.suspects, trials.sighted.get(name, []))
    if clues.repair:
        result.location = location_of(_lines_of(clues.repair, suspects), "repair", request.modules)
        result.edit = clues.repair.diff
        _add_sort(trials, result, helped, clues.repair)
        _credit(trials, result, clues.repair)
    elif result.status != "failed" and clues.endless:
        result.location = location_of(clues.endless, "timeout", request.modules)
    elif clues.raised and not result.location:
        result.location = location_of(clues.raised, "exception", request.modules)
    elif suspects and (result.location or stand_out(suspects, _MOST_LINES)):
        result.location = location_of(likeliest(suspects), "checkpoint", request.modules)
    if result.status == "timeout" and not (result.hint or result.counterexample or clues.repair or clues.endless):
        result.hint = _TOO_SLOW


def _lines_of(repair: Confirmed, suspects: list[Suspect]) -> list[Place]:
    """An edit that is no slip often goes round the fault, so the likeliest suspects are shown beside it."""
    if repair.is_slip or not suspects:
        return repair.places
    return repair.places[: min(len(repair.steps), _MOST_LINES - 1)] + likeliest(suspects)


def _is_wanted(trials: Trials, result: ExerciseResult) -> bool:
    when, shares = trials.request.locate, trials.request.near_miss
    has_helpers = len(trials.load(result.name).survey.helpers.get(result.name, [])) > 1
    could_earn = result.score < shares.one_edit * result.max_score or (shares.one_edit > 0 and has_helpers)
    return when == "always" or (when == "for points" and could_earn)


def _without_others_faults(trials: Trials, name: str, decided: StandIns) -> StandIns:
    """So that the search blames this exercise's own lines, the reference stands in for whatever else has failed."""
    options = scoring.choices(name, trials.manifest, trials.graded, trials)
    failed = {other for other, result in trials.graded.items() if result.status != "passed"}
    enough = [option for option in options if set(option.reference) >= (failed & set(options[-1].reference))]
    earlier = [option for option in enough if set(option.reference) >= trials.manifest.earlier.keys()]
    return options[-1] if options[-1].edits else decided if decided.reference else earlier[0]


def _add_sort(trials: Trials, result: ExerciseResult, helped: StandIns, repair: Confirmed) -> None:
    """Say what sort of slip the repair undoes, where nothing surer is known: an edit may only make up for a fault."""
    if result.hint or any(step.tier == BORROWED for step in repair.steps):
        return
    made = trials.load(result.name, replace(helped, edits=helped.edits + repair.steps)).made[len(helped.edits) :]
    result.hint = hint_for_edits([(edit.before, edit.after) for edit in made]) or None


def _credit(trials: Trials, result: ExerciseResult, repair: Confirmed) -> None:
    shares, mistakes = trials.request.near_miss, trials.suite.mistakes
    if not (shares.one_edit and repair.is_slip):
        return
    if result.name not in repair.definitions and trials.effort(result.name) == "real":
        trials.mended |= {helper: repair.steps for helper in repair.definitions if helper not in trials.mended}
    kinds = {mistake.kind for mistake in mistakes if (mistake.id, mistake.exercise) == (result.mistake, result.name)}
    if kinds & {"idea", "exponential", "shortcut"}:
        return
    score = scoring.near_miss_score(result, len(repair.steps), shares, trials)
    if score > result.score:
        result.score, result.near_miss = score, len(repair.steps)
        result.summary = result.summary if result.status != "failed" else ""


def location_of(places: list[Place], evidence: Evidence, modules: dict[str, Source]) -> Location | None:
    """The first few places that share a file, and a notebook's cell, with the very first. A worker may name any."""
    sources = {source.filename: source for source in modules.values()}
    real = [(name, line) for name, line in places if name in sources and 0 < line <= sources[name].text.count("\n") + 1]
    if not real:
        return None
    source = sources[real[0][0]]
    cell, _ = source.cell_and_line(real[0][1])
    found = [source.cell_and_line(line) for name, line in dict.fromkeys(real) if name == source.filename]
    lines = [line for other, line in found if other == cell][:_MOST_LINES]
    return Location(file=source.filename, lines=sorted(lines), evidence=evidence, cell=cell)
