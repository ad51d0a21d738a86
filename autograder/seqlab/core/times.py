"""Dates and times as people type them, and as spreadsheets save them again."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

_EXAMPLE = "Write it like 2027-03-14 23:59"


def read_time(text: str, zone: tzinfo | None, whole_day: bool = True) -> datetime:
    """A moment, in the course's zone unless it names one. A bare date is its last minute, if `whole_day` allows.

    Raises ValueError with the cause. What could mean two moments is never guessed.
    """
    named: list[str] = []

    def find_zone(name: str | None, offset: int | None) -> tzinfo | None:
        named.extend([name] if name and offset is None else [])
        return zone if offset is None else timezone(timedelta(seconds=offset))

    # dateutil reads UTC+2 as POSIX does, which is the opposite of what people mean.
    typed = re.sub(r"(?i)\b(UTC|GMT) ?(?=[+-]\d)", "", text.strip()[:100])
    year_first, dotted = re.match(r"\d{4}", typed), re.match(r"\d\d?\.\d", typed)
    try:
        day_first = bool(dotted)
        time = parser.parse(typed, default=datetime(2000, 1, 1, 23), dayfirst=day_first, tzinfos=find_zone)
        filled = parser.parse(typed, default=datetime(2004, 3, 2), dayfirst=day_first, ignoretz=True)
        swapped = time if year_first or dotted else parser.parse(typed, dayfirst=True, ignoretz=True)
    except (ValueError, ArithmeticError):
        raise ValueError(f"'{text}' is not a date. {_EXAMPLE}") from None
    if time.date() != filled.date() or not 1970 <= time.year < 3000:
        raise ValueError(f"'{text}' needs a day, a month and a year. {_EXAMPLE}")
    if time.date() != swapped.date():
        raise ValueError(f"'{text}' could be {time:%d %B} or {swapped:%d %B}. {_EXAMPLE}, or name the month")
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
