"""From the outcomes of the public cases to one hint, and the case that it is about."""

from collections.abc import Sequence
from dataclasses import dataclass

from seqcheck.explain import general
from seqcheck.explain.cases import Case
from seqcheck.explain.diagnosis import Hints
from seqcheck.explain.exceptions import in_plain_words
from seqcheck.explain.outcomes import Outcome, wrong_values
from seqcheck.explain.sightings import Sighting
from seqcheck.explain.symptoms import Seen, Symptom, all_seen, hint


@dataclass(frozen=True)
class Advice:
    number: int  # Of the case to show.
    hint: str = ""
    mistake: str | None = None


def advise(
    cases: list[Case], found: list[Outcome], hints: Hints, declared: Sequence[Symptom], sighting: Sighting
) -> Advice | None:
    """None if every case is right. `declared` are the author's hints for this exercise."""
    wrong = wrong_values(found, hints.answers)
    if not wrong:
        return None
    first = min(wrong)
    if mistake := hints.diagnose(found):
        return Advice(first, mistake.hint, mistake.id)
    if cases[first].probe:  # A probe cannot be shown, and a hint about it would stand above another example.
        return Advice(first)
    if mistake := hints.behind_another(found):
        return Advice(min(mistake.wrong), mistake.hint, mistake.id)
    return Advice(first, _general_hint(all_seen(cases, hints.answers, found)[first], declared, sighting))


def _general_hint(seen: Seen, declared: Sequence[Symptom], sighting: Sighting) -> str:
    """The more particular comes first. A checkpoint that narrows the fault down says more than a result can."""
    told = [hint(sighting.hint)] if sighting.hint and not sighting.result_is_right else []
    early, late = (told, []) if sighting.verdict == "missed" or sighting.places else ([], told)
    for symptom in [*general.FIRST, *early, *declared, *general.LAST, *late]:
        if symptom.fits(seen):
            return symptom.text
    return in_plain_words(seen.outcome.remark) if seen.raised else ""
