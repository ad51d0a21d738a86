"""Naming a mistake by what it does at the first stage of the public cases that goes wrong."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from seqcheck.explain.outcomes import Outcome, alike, wrong_values


@dataclass(frozen=True)
class Signature:
    """What a catalogued mistake gives on the cases that it gets wrong, by their number."""

    id: str
    hint: str
    wrong: dict[int, Any]


@dataclass(frozen=True)
class Hints:
    """All that a release records for one exercise."""

    answers: list[Outcome]
    signatures: list[Signature]

    def diagnose(self, found: list[Outcome]) -> Signature | None:
        """The one mistake that fits best. None if none fits, or if several fit equally well."""
        wrong = wrong_values(found, self.answers)
        if not wrong:
            return None
        opening = self._first_stage(wrong)
        same_opening = [s for s in self.signatures if s.wrong and alike(self._first_stage(s.wrong), opening)]
        contained = [s for s in same_opening if alike(s.wrong, {number: wrong.get(number, ...) for number in s.wrong})]
        exact = [s for s in contained if len(s.wrong) == len(wrong)]

        # Many faults raise IndexError or give False, so such a start names a mistake only with more to go on.
        telling = any(map(is_telling, opening.values()))
        main_idea_holds = self.answers[min(wrong)].stage > 0
        fitting = exact or (contained if telling or main_idea_holds else []) or (same_opening if telling else [])
        return fitting[0] if len({signature.id for signature in fitting}) == 1 else None

    def behind_another(self, found: list[Outcome]) -> Signature | None:
        """The one mistake that shows in full on later cases, where another fault comes first."""
        wrong = wrong_values(found, self.answers)
        telling = [s for s in self.signatures if any(map(is_telling, s.wrong.values()))]
        contained = [s for s in telling if alike(s.wrong, {number: wrong.get(number, ...) for number in s.wrong})]
        return contained[0] if len({signature.id for signature in contained}) == 1 else None

    def _first_stage(self, wrong: dict[int, Any]) -> dict[int, Any]:
        stage = self.answers[min(wrong)].stage
        return {number: value for number, value in wrong.items() if self.answers[number].stage == stage}


def is_telling(value: Any) -> bool:
    if isinstance(value, dict) and value.keys() & {"raises", "malformed", "object", "stopped"}:
        return False
    if isinstance(value, list):
        return any(map(is_telling, value))
    return value not in (None, 0, 1, "", "nan", "inf", "-inf", {})


def hints_text(hints: dict[str, Hints]) -> str:
    """`tests/hints.json`."""
    return json.dumps({"format": 2, "exercises": {name: asdict(entry) for name, entry in hints.items()}})


def read_hints(folder: Path) -> dict[str, Hints]:
    path = folder / "tests" / "hints.json"
    if not path.exists() or not path.stat().st_size:
        return {}
    data = json.loads(path.read_text("utf-8"))
    if data["format"] == 1:
        return _from_format_1(data["signatures"])
    if data["format"] != 2:
        raise ValueError(f"this kit does not know format {data['format']!r} of hints.json")
    return {
        name: Hints([Outcome(**answer) for answer in entry["answers"]], list(map(_signature, entry["signatures"])))
        for name, entry in data["exercises"].items()
    }


def _signature(entry: dict[str, Any]) -> Signature:
    return Signature(entry["id"], entry["hint"], {int(number): value for number, value in entry["wrong"].items()})


def _from_format_1(entries: list[dict[str, Any]]) -> dict[str, Hints]:
    """It has no answers. So every outcome counts as wrong, and a mistake must match on all of them."""
    hints: dict[str, Hints] = {}
    for entry in entries:
        unknown = [Outcome(0, {"unknown": True}, "")] * len(entry["outcomes"])
        signature = Signature(entry["id"], entry["hint"], dict(enumerate(entry["outcomes"])))
        hints.setdefault(entry["exercise"], Hints(unknown, [])).signatures.append(signature)
    return hints
