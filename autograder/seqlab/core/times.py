"""Dates and times as people type them, as spreadsheets save them again, and as other systems record them."""

import functools
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from seqcheck.core.text import one_line

DateOrder = Literal["day-month", "month-day"]
_EXAMPLE = "Write it like 2027-03-14 23:59"


def read_time(text: str, zone: tzinfo | None, whole_day: bool = True, order: DateOrder | None = None) -> datetime:
    """A moment, in the course's zone unless it names one. A bare date is its last minute, if `whole_day` allows.

    `order` settles dates such as 3/4/2027. Raises ValueError with the cause: what could mean two moments is never
    guessed.
    """
    named: list[str] = []

    def find_zone(name: str | None, offset: int | None) -> tzinfo | None:
        named.extend([name] if name and offset is None else [])
        return zone if offset is None else timezone(timedelta(seconds=offset))

    # dateutil reads UTC+2 as POSIX does, which is the opposite of what people mean.
    typed = re.sub(r"(?i)\b(UTC|GMT) ?(?=[+-]\d)", "", text.strip()[:100])
    year_first = re.search(r"^\d{4}|(?<![\d:+-])\d{4}[-/.]\d", typed)
    figures = None if year_first else re.search(r"(?<![\d:])(\d\d?)([-/.]) ?\d\d?\2", typed)  # As in 3/4/2027.
    dotted = bool(figures and figures[2] == ".")
    day_first = not year_first and (order == "day-month" if order else dotted)
    try:
        time = parser.parse(typed, default=datetime(2000, 1, 1, 23), dayfirst=day_first, tzinfos=find_zone)
        filled = parser.parse(typed, default=datetime(2004, 3, 2), dayfirst=day_first, ignoretz=True)
        swapped = time if year_first or dotted or order else parser.parse(typed, dayfirst=True, ignoretz=True)
    except (ValueError, ArithmeticError):
        is_serial = re.fullmatch(r"\d{5}([.,]\d+)?", typed)
        serial = ", but may be one in a cell that is formatted as a number" if is_serial else ""
        raise ValueError(f"'{text}' is not a date{serial}. {_EXAMPLE}") from None
    if time.date() != filled.date() or not 1970 <= time.year < 3000:
        raise ValueError(f"'{text}' needs a day, a month and a year. {_EXAMPLE}")
    if time.date() != swapped.date():
        fix = f"{_EXAMPLE}, or set date_order in seqlab.toml"
        raise ValueError(f"'{text}' could be {time:%d %B} or {swapped:%d %B}. {fix}")
    if order and figures and int(figures[1]) != (time.day if day_first else time.month):
        raise ValueError(f"'{text}' is not in the course's date_order, which is {order}. {_EXAMPLE}")
    if time.hour != filled.hour:
        if not whole_day:
            raise ValueError(f"'{text}' needs a time of day. {_EXAMPLE}")
        time = time.replace(minute=59)
    if time.tzinfo is None:
        raise ValueError(f"'{text}' has no time zone. Set timezone at the top of seqlab.toml, or add one like -05:00")
    if named and time.tzname() != named[0]:
        time = time.replace(fold=1)  # The hour that comes twice when the clocks go back.
        if time.tzname() != named[0]:
            raise ValueError(f"'{text}' is in {named[0]}, not the course's time zone. Write an offset like -05:00")
    return time


def show_time(time: datetime, zone: tzinfo | None) -> str:
    return f"{time.astimezone(zone or UTC):%Y-%m-%d %H:%M %Z}"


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
