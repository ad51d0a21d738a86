"""Running an exercise's public cases, and its checkpoint, in a worker."""

from collections.abc import Iterator
from contextlib import closing

from pydantic import TypeAdapter

from seqcheck.explain.outcomes import Outcome
from seqcheck.explain.sightings import Sighting
from seqcheck.source.program import Program, Source
from seqlab.core.errors import GraderFault
from seqlab.grading.judge.loading import install
from seqlab.grading.judge.remote import Connection, Student
from seqlab.grading.judge.suite import Suite
from seqlab.grading.judge.watchdog import Stopped

MAX_OUTCOMES = 100_000  # Characters. Anything longer matches no mistake.
_OUTCOMES = TypeAdapter(list[Outcome])
_SIGHTING = TypeAdapter(Sighting)


def run_cases(suite: Suite, name: str, worker: Connection, metered: bool = False) -> list[Outcome] | None:
    """None if the code does not get through them, or gives too much. A `metered` run ends at a case that does not."""
    cases = suite.cases[name]
    if not cases:
        return []
    worker.watchdog.restart(suite.manifest.limits.cases)
    worker.begin_test()
    try:
        if cases[0].probe:  # Probes are written to run beside the tests.
            text = _OUTCOMES.dump_json([case.outcome(Student(worker)) for case in cases]).decode()
        else:
            text = worker.request("cases", name, metered)
        found = _OUTCOMES.validate_json(text) if len(text) < MAX_OUTCOMES else []
    except GraderFault:
        raise
    except (Stopped, Exception):
        return None
    return found if len(found) == len(cases) or (metered and 0 < len(found) < len(cases)) else None


def run_checkpoint(suite: Suite, name: str, worker: Connection) -> Sighting:
    worker.watchdog.restart(suite.manifest.limits.cases)
    worker.begin_test()
    try:
        return _SIGHTING.validate_python(worker.request("checkpoint", name))
    except GraderFault:
        raise
    except (Stopped, Exception):
        return Sighting()


def record_cases(suite: Suite, name: str, variants: list[dict[str, Source]]) -> Iterator[list[Outcome] | None]:
    """The outcomes of the course's own solutions, which can share a worker while it lasts."""
    waiting = list(variants)
    while waiting:
        with closing(Connection(suite.zygote)) as worker:
            while waiting and not worker.stopped:
                worker.watchdog.restart(suite.manifest.limits.loading)
                install(worker, suite.as_handout_has_it(Program(suite.reference | waiting.pop(0))), {})
                worker.request("begin", name)
                yield run_cases(suite, name, worker)


def record_profiles(suite: Suite, name: str) -> Iterator[str]:
    """For each right solution, what its expressions give on the public cases, in a form that only a worker reads."""
    for modules in suite.right_solutions(name):
        with closing(Connection(suite.zygote)) as worker:
            worker.watchdog.restart(suite.manifest.limits.loading)
            try:
                install(worker, suite.as_handout_has_it(Program(suite.reference | modules)), {})
                worker.request("begin", name)
                yield worker.request("profiles", name)
            except GraderFault:
                raise
            except (Stopped, Exception):
                continue
