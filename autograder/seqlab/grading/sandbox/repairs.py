"""The worker's side of the search for a faulty line."""

import importlib
from dataclasses import asdict
from typing import Any

from seqcheck.core.manifest import Manifest
from seqcheck.explain.cases import Case, in_stages
from seqcheck.explain.outcomes import alike
from seqcheck.explain.repair.running import Trial
from seqcheck.explain.repair.search import Search
from seqcheck.explain.repair.workbench import Function, Workbench
from seqcheck.runner.local import LocalStudent
from seqcheck.source.reach import Reach
from seqlab.grading.sandbox.divergence.agreement import Agreement
from seqlab.grading.sandbox.divergence.blame import Blame
from seqlab.grading.sandbox.divergence.flow import Flow
from seqlab.grading.sandbox.divergence.values import Observed, Profile, observe

_LARGEST = 1500  # Nodes of an exercise whose values are still followed.


def search(bench: Workbench, reach: Reach, name: str, mode: str, evidence: dict[str, Any]) -> Any:
    """`evidence` is what the judge knows.

    For each public case it has the right outcome in `answers`, and the mistakes' in `near`. Each of its `calls` is
    arguments, keywords, the right outcome and `Trial.guard`. Its `suspects` are lines.
    """
    loader, manifest = bench.loader, bench.loader.manifest
    cases = public_cases(name, manifest) if evidence["answers"] else []
    guarded = "unchanged_arguments" in manifest.promises_of(name)
    trials = [
        Trial(case, answer, near=near) for case, answer, near in zip(cases, evidence["answers"], evidence["near"])
    ]
    for args, kwargs, right, guard in evidence["calls"]:
        trials.append(Trial(Case(args, kwargs, exercise=name, keeps_arguments=guarded), right, True, guard))
    student = LocalStudent(loader, remember=False)
    search = Search(bench, reach.own_code(name), student, trials, manifest.limits.search_work, evidence["suspects"])
    return asdict(search.glance() if mode == "glance" else search.run(strict=mode == "strict"))


def profiles(bench: Workbench, reach: Reach, name: str) -> list[Profile]:
    """What the expressions of a right solution give, with those of the other exercises that it calls."""
    return list(_observe(bench, _loaded(bench, reach.of([name])), name).all_profiles())


def suspects(bench: Workbench, reach: Reach, name: str, answers: list[Any], right: list[Profile]) -> list[Any]:
    functions = _loaded(bench, reach.own_code(name))
    if sum(function.size for function in functions) > _LARGEST:
        return []
    observed = _observe(bench, functions, name)
    verdicts = [alike(outcome.value, answer) for outcome, answer in zip(observed.outcomes, answers)]
    passing, failing = ([case for case, passed in enumerate(verdicts) if passed == way] for way in (True, False))
    due = answers[failing[0]] if failing else None
    agreement = Agreement(observed, right, passing, failing)
    blame = Blame(name, Flow(functions), agreement, refusal_is_due=isinstance(due, dict) and "raises" in due)
    return list(map(asdict, blame.suspects()))


def public_cases(name: str, manifest: Manifest) -> list[Case]:
    return in_stages(importlib.import_module("cases").CASES[name], name, manifest)


def _loaded(bench: Workbench, names: set[str]) -> list[Function]:
    return [function for function in bench.functions(names) if function.loaded]


def _observe(bench: Workbench, functions: list[Function], name: str) -> Observed:
    return observe(functions, public_cases(name, bench.loader.manifest), LocalStudent(bench.loader, remember=False))
