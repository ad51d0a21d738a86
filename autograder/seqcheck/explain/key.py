"""The answer key: what right solutions and catalogued mistakes do on the public cases. It holds no code.

A release records it in the handout, as `tests/hints.json`.
"""

import ast
import difflib
import hashlib
import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from seqcheck.core.manifest import Manifest
from seqcheck.explain.cases import Case, Outcome, case_of, in_stages
from seqcheck.explain.trace import AMPLE, SHORT, Tracer, run_cases
from seqcheck.explain.values import all_digests, split_digests
from seqcheck.source.folder import handout_file
from seqcheck.source.loader import Loader
from seqcheck.source.program import Function, Place, Source

_FORMAT = 3
_LEEWAY = 30  # How many times as many lines as a right solution a student's code may run, beyond a fixed amount.
_AMPLE_FOR_OUR_OWN = 30 * AMPLE
_FEW_LINES = 6  # A mistake that changes more has no one place.
Differences = dict[int, Outcome]  # The wrong outcomes, by the number of the case.


@dataclass(frozen=True)
class KnownMistake:
    id: str
    hint: str  # Empty for one that the public cases cannot tell from others.
    is_idea: bool  # A wrong algorithm, and not a slip in the right one.
    wrong: Differences = field(default_factory=dict)
    fault: str = ""  # The digests of what its faulty lines make on its first wrong case, joined in one text.

    def shows_in(self, wrong: Differences) -> bool:
        """Whether code gives this mistake's outcome on every case that the mistake gets wrong."""
        return all(number in wrong and wrong[number].matches(outcome) for number, outcome in self.wrong.items())

    def equals(self, wrong: Differences) -> bool:
        return len(wrong) == len(self.wrong) and self.shows_in(wrong)


@dataclass(frozen=True)
class AnswerKey:
    """For one exercise. The lists go case by case."""

    outcomes: list[Outcome] = field(default_factory=list)
    mistakes: list[KnownMistake] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)  # The most lines that a right solution runs.
    digests: list[str] = field(default_factory=list)  # Of the values that right solutions make, joined in one text.
    stub: str = ""  # The digest of the code as it is handed out.
    given: list[str] = field(default_factory=list)  # The digest of each method that is handed out whole.
    scripts: list[tuple[str, str]] = field(default_factory=list)  # Where cases come from visible tests, with titles.

    def cases(self, name: str, manifest: Manifest, passed: Collection[str]) -> list[Case]:
        """Those that `scripts` stand for. `passed` has the titles of the tests that the code passes."""
        made = [replace(case_of(text, name, manifest), is_accepted=test in passed) for text, test in self.scripts]
        return in_stages(made, name, manifest)

    def fuel(self, number: int) -> int:
        return AMPLE + _LEEWAY * sum(self.lengths[number : number + 1])

    def right_values(self, number: int) -> set[str]:
        return split_digests("".join(self.digests[number : number + 1]))

    def differences(self, found: list[Outcome]) -> Differences:
        return {
            n: outcome for n, (outcome, right) in enumerate(zip(found, self.outcomes)) if not outcome.matches(right)
        }

    def diagnose(self, cases: list[Case], wrong: Differences) -> KnownMistake | None:
        """The one mistake that fits best. None if none fits, or if several fit equally well."""

        def opening(differences: Differences) -> Differences:
            """Those of the first stage that goes wrong."""
            stage = cases[min(differences)].stage
            return {number: outcome for number, outcome in differences.items() if cases[number].stage == stage}

        if not wrong:
            return None
        named, start = [mistake for mistake in self.mistakes if mistake.hint and mistake.wrong], opening(wrong)
        same_start = [m for m in named if replace(m, wrong=opening(m.wrong)).equals(start)]
        contained = [mistake for mistake in same_start if mistake.shows_in(wrong)]
        is_telling = any(outcome.is_telling for outcome in start.values())
        main_idea_holds = cases[min(wrong)].stage > 0
        telling = [mistake for mistake in named if any(outcome.is_telling for outcome in mistake.wrong.values())]
        by_sureness = [
            [mistake for mistake in contained if mistake.equals(wrong)],
            contained if is_telling or main_idea_holds else [],
            same_start if is_telling else [],
            [mistake for mistake in telling if mistake.shows_in(wrong)],  # Another fault comes before it.
        ]
        fitting = next(filter(None, by_sureness), [])
        return fitting[0] if len({mistake.id for mistake in fitting}) == 1 else None


def record_key(
    loader: Loader,
    name: str,
    cases: list[Case],
    right: list[Source],
    mistakes: list[tuple[KnownMistake, Source]],
    stub: str,
) -> AnswerKey:
    """`loader` holds the reference, and each source is another text for its module. The first right one is its own."""
    tracer, outcomes = Tracer(loader), list[Outcome]()
    lengths, digests = [0] * len(cases), [set[str]() for _ in cases]
    loader.get(name)
    for source in right:
        with loader.rewritten(source):
            traces = run_cases(tracer, cases, [_AMPLE_FOR_OUR_OWN] * len(cases))
            outcomes = outcomes or [replace(trace.outcome, remark="") for trace in traces]  # A remark quotes the code.
            with tracer.watching(loader.program.functions(loader.program.reach([name]))):
                for number, trace in enumerate(traces):
                    lengths[number] = max(lengths[number], len(trace.path))
                    digests[number] |= all_digests(tracer.run(trace.case)) if len(trace.path) < SHORT else set()
    key = AnswerKey(
        outcomes, [], lengths, ["".join(sorted(found)) for found in digests], stub, _given_methods(loader, name)
    )
    for mistake, source in mistakes:
        with loader.rewritten(source):
            traces = run_cases(tracer, cases, list(map(key.fuel, range(len(cases)))))
            wrong = key.differences([replace(trace.outcome, shown="", remark="") for trace in traces])
            places, fault = _changed_places(right[0], source), set[str]()
            if mistake.hint and wrong and len(places) <= _FEW_LINES and len(traces[min(wrong)].path) < SHORT:
                with tracer.watching(loader.program.functions([name])):
                    fault = all_digests(tracer.run(cases[min(wrong)]), places)
        key.mistakes.append(replace(mistake, wrong=wrong, fault="".join(sorted(fault))))
    return key


def method_digest(function: Function) -> str:
    return hashlib.sha256(ast.unparse(function.node).encode(errors="replace")).hexdigest()[:12]


def _given_methods(loader: Loader, name: str) -> list[str]:
    """Those of a reference class that hold no solution marker, where others of the class do."""

    def holds_a_marker(function: Function) -> bool:
        lines = function.source.lines()[function.node.lineno : function.node.end_lineno]
        return any("BEGIN SOLUTION" in line for line in lines)

    methods = loader.program.functions([name])
    return (
        [method_digest(each) for each in methods if not holds_a_marker(each)]
        if any(map(holds_a_marker, methods))
        else []
    )


def _changed_places(right: Source, wrong: Source) -> set[Place]:
    """The lines of a mistake that are not the reference's, with those on both sides of any that it lacks."""
    changes = difflib.SequenceMatcher(None, right.lines(), wrong.lines(), autojunk=False).get_opcodes()
    gaps = [(start, end) for tag, _, _, start, end in changes if tag != "equal"]
    spans = [range(start + 1, end + 1) if start < end else (start, start + 1) for start, end in gaps]
    return {(wrong.filename, line) for span in spans for line in span}


def key_from(data: dict[str, Any]) -> AnswerKey:
    """The reverse of `asdict`, after a journey through JSON."""
    mistakes = [
        KnownMistake(**entry | {"wrong": {int(n): Outcome(**outcome) for n, outcome in entry["wrong"].items()}})
        for entry in data["mistakes"]
    ]
    outcomes = [Outcome(**entry) for entry in data["outcomes"]]
    return AnswerKey(outcomes, mistakes, data["lengths"], data["digests"], data["stub"], data["given"], data["scripts"])


def keys_text(keys: dict[str, AnswerKey]) -> str:
    return json.dumps({"format": _FORMAT, "exercises": {name: asdict(key) for name, key in keys.items()}})


def read_keys(folder: Path) -> dict[str, AnswerKey]:
    path = handout_file(folder, "tests/hints.json")
    if not (content := path.read_bytes() if path.exists() else b""):
        return {}
    data = json.loads(content)
    if data["format"] not in (2, _FORMAT):
        raise ValueError(f"this kit does not know format {data['format']!r} of hints.json")
    read = key_from if data["format"] == _FORMAT else _from_format_2
    return {name: read(entry) for name, entry in data["exercises"].items()}


def _from_format_2(data: dict[str, Any]) -> AnswerKey:
    """There, anything but a result was written as a dict with one telling key."""

    def outcome(value: Any, shown: str = "") -> Outcome:
        match value:
            case {"raises": kind}:
                return Outcome("raised", kind, shown)
            case {"breaks": promise}:
                return Outcome("broke a promise", promise, shown)
            case {"malformed": True}:
                return Outcome("malformed", None, shown)
        return Outcome("returned", value, shown)

    mistakes = [
        KnownMistake(entry["id"], entry["hint"], False, {int(n): outcome(value) for n, value in entry["wrong"].items()})
        for entry in data["signatures"]
    ]
    return AnswerKey([outcome(answer["value"], answer["shown"]) for answer in data["answers"]], mistakes)
