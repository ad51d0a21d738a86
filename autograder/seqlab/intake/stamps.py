"""The times that nbgrader and Gradescope record for a hand-in."""

import functools
import re
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from seqcheck.core.text import one_line

_ENDS_IN_A_NAME = re.compile(r"(.*\d) ?([A-Za-z][\w/+-]*)")


def read_stamp(text: str, course_zone: tzinfo | None) -> datetime:
    """In UTC. With `Exchange.timezone` set, nbgrader ends a stamp in a name such as EST. Raises ValueError."""
    text = text.strip()[:100]
    unreadable = f"The time of this hand-in cannot be read: '{one_line(text, 60)}'."
    named = _ENDS_IN_A_NAME.fullmatch(text) if not re.search(r"[\d ][+-]\d[\d:]*$", text) else None
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[+-])", "", named[1] if named else text))
        if time.tzinfo or not named or named[2] in ("UTC", "GMT", "Z"):
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
        moments = _moments(time, named[2], [course_zone] if course_zone else []) or _moments(time, named[2], _zones())
    except (ValueError, OverflowError):
        raise ValueError(unreadable) from None
    if len(moments) > 1:
        raise ValueError(f"{unreadable} Several zones are called {named[2]}. Set timezone in seqlab.toml to yours.")
    if not moments:
        raise ValueError(unreadable)
    return moments.pop()


def _moments(clock: datetime, name: str, zones: list[tzinfo]) -> set[datetime]:
    """What a time on the clock can mean in the zones of this name. An hour comes twice when the clocks go back."""
    times = (clock.replace(tzinfo=zone, fold=fold) for zone in zones for fold in (0, 1))
    return {
        time.astimezone(UTC) for time in times if name == time.tzname() or (name == str(time.tzinfo) and not time.fold)
    }


@functools.cache
def _zones() -> list[tzinfo]:
    return [ZoneInfo(key) for key in available_timezones()]
