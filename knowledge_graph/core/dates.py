"""Days and periods, as people type them."""

import re
import time
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

Period = tuple[float, float]

ALWAYS: Period = (0, float("inf"))
FORMS = "a date such as 2026-03-01, today, yesterday, or an age such as 12h, 3d, 2w or 1y"

_UNITS = {"h": 3_600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}
_DAYS_BACK = {"today": 0, "yesterday": 1}
_DAY = re.compile(
    r"\d{4}[-/.年]\d\d?[-/.月]\d\d?"
    r"|\b(?:\d\d?[-/.]\d\d?[-/.]|(?:\d\d? [a-z]{3,9}|[a-z]{3,9} \d\d?),? )\d{4}",
    re.I,
)
_DAY_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def period(since: str | None, until: str | None) -> Period:
    """Both days are included whole, in local time. Raises ValueError."""
    start = _span(since)[0] if since else ALWAYS[0]
    end = _span(until)[1] if until else ALWAYS[1]
    if start > end:
        raise ValueError(f"the period ends ({until}) before it starts ({since})")
    return start, end


def latest_in(text: str) -> float:
    """The start, in UTC, of the latest day that `text` names beyond doubt; 0 if there is none."""
    return max(map(_start, _DAY.findall(text)), default=0)


def _start(day: str) -> float:
    """01/02/2026 is another day in another country, but 25/02/2026 is the same in all."""
    spaced = " ".join(re.findall(r"\w+", day, re.ASCII))
    readings = set()
    for form in _DAY_FORMS:
        with suppress(ValueError):
            readings.add(datetime.strptime(spaced, form).replace(tzinfo=UTC).timestamp())
    return readings.pop() if len(readings) == 1 else 0


def _span(typed: str) -> Period:
    written = typed.strip().lower()
    if age := re.fullmatch(r"(\d{1,6}) ?([hdwy])(?:ours?|ays?|eeks?|ears?)?(?: ago)?", written):
        moment = time.time() - int(age[1]) * _UNITS[age[2]]
        return moment, moment
    if written in _DAYS_BACK:
        written = str(date.today() - timedelta(_DAYS_BACK[written]))
    try:
        if day := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", written):
            start = datetime(int(day[1]), int(day[2]), int(day[3]))
            return start.timestamp(), (start + timedelta(1)).timestamp() - 0.001
        moment = datetime.fromisoformat(written.upper()).timestamp()
    except (ValueError, OverflowError, OSError) as error:
        raise ValueError(f"{typed!r} is not {FORMS}") from error
    return moment, moment
