"""The worker's side of the search for a faulty line."""

import importlib
from dataclasses import asdict
from typing import Any

from seqcheck.explain.cases import Case, in_stages
from seqcheck.explain.repair.running import Trial
from seqcheck.explain.repair.search import Search
from seqcheck.explain.repair.workbench import Workbench
from seqcheck.runner.local import LocalStudent
from seqcheck.source.reach import Reach


def search(bench: Workbench, reach: Reach, name: str, answers: list[Any], calls: list[Any], mode: str) -> Any:
    """`answers` belong to the public cases. A call is arguments, keywords, the right outcome and `Trial.guard`."""
    loader, manifest = bench.loader, bench.loader.manifest
    cases = in_stages(importlib.import_module("cases").CASES[name], name, manifest) if answers else []
    guarded = "unchanged_arguments" in manifest.promises_of(name)
    trials = [Trial(case, answer) for case, answer in zip(cases, answers)]
    for args, kwargs, right, guard in calls:
        trials.append(Trial(Case(args, kwargs, exercise=name, keeps_arguments=guarded), right, True, guard))
    student = LocalStudent(loader, remember=False)
    search = Search(bench, reach.own_code(name), student, trials, manifest.limits.search_work)
    return asdict(search.glance() if mode == "glance" else search.run(strict=mode == "strict"))
