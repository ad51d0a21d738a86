"""The judge's side of the check: trying small calls in workers, until one gives two questions on the student's code."""

import itertools
import textwrap
from collections.abc import Iterator

from seqcheck.core.display import call_source, class_homes, with_imports
from seqcheck.core.suite import derive_seed
from seqcheck.source.program import Source
from seqlab.core.errors import GraderFault
from seqlab.grading.judge.protocol import Request
from seqlab.grading.judge.suite import Suite
from seqlab.grading.judge.watchdog import Stopped
from seqlab.grading.judge.workers import Workers
from seqlab.grading.own_code import OwnCode, Questions
from seqlab.grading.sandbox.questions import questions
from seqlab.grading.scoring import StandIns

_MOST_CALLS, _MOST_STOPS = 16, 2
_CASES_EACH, _LONGEST_CASE = 2, 240
_PRINTED_WIDTH, _MOST_PRINTED = 100, 31  # Characters that fit across a sheet, and lines of that width.


def ask_about_code(suite: Suite, request: Request, workers: Workers) -> OwnCode | None:
    loaded = workers.load(suite.program(request.modules, StandIns()), request.exercises)
    usable = [name for name in request.exercises if name not in loaded.survey.unusable]
    calls = [(name, text) for name, text in request.calls if name in usable]
    stops = 0
    for name, text in itertools.islice(itertools.chain(calls, _public_calls(suite, usable)), _MOST_CALLS):
        if workers.exhausted or stops == _MOST_STOPS:
            break
        worker = workers.take(loaded, name, fresh=True)
        worker.used = True
        worker.watchdog.restart(suite.manifest.limits.cases)
        try:
            found = worker.request("call", questions, [with_imports(text, {}), derive_seed(request.seed, text)], {})
            if found is not None:
                return _with_listing(Questions.model_validate(found), name, text, request.modules)
        except GraderFault:
            raise
        except Stopped:
            stops += 1
        except Exception:  # The code raised, or the worker's answer is not what was asked for.
            continue
    return None


def _public_calls(suite: Suite, names: list[str]) -> Iterator[tuple[str, str]]:
    """The first short cases of each exercise, from the one with the most points down."""
    for name in sorted(names, key=lambda name: -suite.manifest.exercise(name).points):
        cases = [case for case in suite.cases[name] if case.args and not case.scenario]
        sources = ((call_source(name, case.args, case.kwargs), class_homes(case.args)) for case in cases)
        short = (with_imports(text, homes) for text, homes in sources if len(text) <= _LONGEST_CASE)
        yield from ((name, text) for text in itertools.islice(short, _CASES_EACH))


def _with_listing(found: Questions, exercise: str, call: str, modules: dict[str, Source]) -> OwnCode:
    """The printed code comes from the hand-in itself, whatever the worker says. Raises if they do not fit."""
    sources = {source.filename: source for source in modules.values()}
    lines = {filename: dict(enumerate(sources[filename].lines(), 1)) for filename in dict(found.places)}
    listing = found.constants + [lines[filename][number].expandtabs(4).rstrip() for filename, number in found.places]
    height = sum(len(textwrap.wrap(line, _PRINTED_WIDTH)) for line in listing)
    if height > _MOST_PRINTED or found.change.line > len(listing):
        raise ValueError("The questions do not fit the sheet.")
    filename, number = found.places[found.holds.line - 1 - len(found.constants)]
    place = sources[filename].place(number)
    return OwnCode(exercise=exercise, call=call, place=place, listing=listing, holds=found.holds, change=found.change)
