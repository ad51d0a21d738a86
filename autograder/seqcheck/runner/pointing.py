"""Looking for the faulty line on a student's own machine, from the public cases alone."""

import linecache
from collections.abc import Callable
from typing import Any

from seqcheck.core.text import shorten
from seqcheck.explain.cases import Case
from seqcheck.explain.outcomes import Outcome
from seqcheck.explain.repair.running import Trial
from seqcheck.explain.repair.search import Repair, Search
from seqcheck.explain.repair.workbench import Workbench
from seqcheck.explain.sorts import hint_for_edits
from seqcheck.explain.tracing import Place
from seqcheck.runner.report import Evidence, Progress, Spot
from seqcheck.source.loader import Loader
from seqcheck.source.pace import Pace

_MOST_LINES = 3
Naming = Callable[[Place], str]  # Where a line is, as the student would look for it.


def search(
    progress: Progress, cases: list[Case], answers: list[Outcome], student: Any, work: Loader, name: Naming
) -> None:
    """Give the exercise the lines with the best evidence, and a repair's sort where it has no hint."""
    trials = [Trial(case, answer.value) for case, answer in zip(cases, answers)]
    bench, own = Workbench(work, []), Pace(work).reach.own_code(progress.name)
    found = Search(bench, own, student, trials, work.manifest.limits.search_work).run()
    if found.repairs:
        point(progress, "repair", [place for repair in found.repairs for place in repair.places], name)
        progress.sort = "" if progress.hint else _sort_of(found.repairs[0], work)
    elif found.endless and progress.status != "failed":
        point(progress, "timeout", found.endless, name)
    elif not progress.spots:
        point(progress, "exception", found.raised, name)


def point(progress: Progress, evidence: Evidence, places: list[Place], name: Naming) -> None:
    """The first few places, if there are any."""
    if chosen := sorted(list(dict.fromkeys(places))[:_MOST_LINES]):
        progress.evidence = evidence
        progress.spots = [
            Spot(*place, name(place), shorten(linecache.getline(*place).strip(), 200)) for place in chosen
        ]


def _sort_of(repair: Repair, work: Loader) -> str:
    """The edits are made on a copy of the text, which is never loaded."""
    made = Workbench(Loader(work.program, work.manifest), []).mend(list(repair.steps))
    return hint_for_edits([(edit["before"], edit["after"]) for edit in made])
