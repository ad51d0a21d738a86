"""The order of scores within an exercise, checked on the catalogued mistakes that say what kind they are."""

from collections.abc import Iterator

from seqlab.course.mistakes import Kind, Mistake

# The least and the most of an exercise's points that the tests may give each kind. A slip can fail any test, so its
# place above a wrong idea comes from the credit for a near miss.
BANDS: dict[Kind, tuple[float, float]] = {
    "edge": (0.5, 1),
    "slip": (0, 0.85),
    "idea": (0, 0.5),
    "exponential": (0, 0.25),
    "shortcut": (0, 0.25),
}
_ROUNDING = 0.005


def out_of_order(shares: list[tuple[Mistake, float]]) -> Iterator[str]:
    """`shares` gives the part of one exercise's points that each of its mistakes earns."""
    for mistake, share in shares:
        least, most = BANDS[mistake.kind] if mistake.kind else (0, 1)
        if not least - _ROUNDING <= share <= most + _ROUNDING:
            yield (
                f"the mistake '{mistake.id}' earns {share:.0%}, but one of the kind '{mistake.kind}' must earn "
                f"{least:.0%} to {most:.0%}"
            )
