"""Dates, times and durations as people type them. What could mean two things is refused."""

import re
import unicodedata
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from grader.sheets.numbers import parse_number

EXAMPLE = "2026-03-04 23:59"
_AS_TEXT = f"Write it like {EXAMPLE}; in a spreadsheet, format the cell as text first."
_UNITS = {
    timedelta(minutes=1): ("m", "min", "mins", "minute", "minutes"),
    timedelta(hours=1): ("h", "hr", "hrs", "hour", "hours"),
    timedelta(days=1): ("d", "day", "days"),
    timedelta(weeks=1): ("w", "week", "weeks"),
}
_LONGEST = timedelta(days=3650)
# German, French, Spanish and Dutch, as the platforms write them in file names and worksheets.
_MONTHS = (
    "januar jänner janvier janv enero ene januari",
    "februar février févr febrero februari",
    "märz mär mars marzo maart mrt",
    "avril avr abril abr",
    "mai mayo mei",
    "juni juin junio",
    "juli juillet juil julio",
    "août agosto augustus",
    "septembre septiembre",
    "oktober okt octobre octubre",
    "novembre noviembre",
    "dezember dez décembre déc diciembre dic",
)
_FILLERS = (
    "de uhr montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi "
    "vendredi samedi dimanche lunes martes miércoles jueves viernes sábado domingo maandag dinsdag "
    "woensdag donderdag vrijdag zaterdag zondag"
)


class _Words(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, *others.split())  # type: ignore[misc]
        for english, others in zip(parser.parserinfo.MONTHS, _MONTHS, strict=True)
    ]
    JUMP = parser.parserinfo.JUMP + _FILLERS.split()


_WORDS = _Words()


def parse_time(text: str) -> datetime:
    """A date with a time of day, and with a zone only if the text gives one."""
    # dateutil reads `UTC+2` as POSIX does, two hours behind.
    clean = re.sub(r"(?:UTC|GMT) ?(?=[+-]\d)", " ", unicodedata.normalize("NFKC", text).strip())
    if is_day_number(clean):
        raise ValueError(f"'{text}' is a spreadsheet's day number. {_AS_TEXT}")
    year_first = bool(re.match(r"\d{4}", clean))
    # Two readings, which differ in all that the text leaves open.
    try:
        one = _reading(clean, datetime(2000, 1, 1, 0), day_first=False)
        other = _reading(clean, datetime(2004, 3, 3, 1), day_first=not year_first)
    except (ValueError, ArithmeticError) as error:
        raise ValueError(
            f"'{text}' is not a date and time. Write it like {EXAMPLE}, "
            "with no zone or with an offset such as +01:00."
        ) from error
    if str(one.year) not in clean or one.year != other.year or one.year < 2000:
        raise ValueError(f"'{text}' has no four-digit year. Write it like {EXAMPLE}.")
    if one.date() != other.date():
        # Where dates have dots, the day always comes first.
        if not re.search(rf"\b\d\d?\. ?\d\d?\. ?{one.year}", clean):
            raise ValueError(f"'{text}' leaves the day and month in doubt. {_AS_TEXT}")
        one = one.replace(month=other.month, day=other.day)
    if one.hour != other.hour:
        raise ValueError(f"'{text}' has no time of day. Write it like {one:%Y-%m-%d} 23:59.")
    return one


def is_day_number(text: str) -> bool:
    return bool(re.fullmatch(r"\d{5}([.,]\d+)?", text))


def _reading(text: str, default: datetime, day_first: bool) -> datetime:
    return parser.parse(text[:100], _WORDS, default=default, dayfirst=day_first, tzinfos=_offset)


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    if name and seconds is None:
        # CST is in America, China and Cuba.
        raise ValueError(name)
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def parse_zone(text: str) -> tzinfo:
    # `EST` is a zone too, but one that ignores summer time, which whoever types it does not mean.
    zones = {name.casefold(): name for name in available_timezones() if "/" in name}
    name = text.strip().replace(" ", "_").casefold()
    if name == "utc":
        return timezone.utc
    if name not in zones:
        raise ValueError(
            f"'{text}' is not a time zone. Write UTC, or a name such as Europe/Berlin or "
            "America/New_York."
        )
    return ZoneInfo(zones[name])


def parse_duration(text: str) -> timedelta:
    words = unicodedata.normalize("NFKC", text).casefold().strip()
    if words in ("0", "none"):
        return timedelta()
    found = re.fullmatch(r"\+?([\d.,]+) *([a-z]+)", words)
    for unit, spellings in _UNITS.items():
        if found and found[2] in spellings and parse_number(found[1]) <= _LONGEST / unit:
            return parse_number(found[1]) * unit
    raise ValueError(f"'{text}' is not a length of time. Write 15 minutes, 12 hours or 2 days.")


def in_zone(time: datetime, zone: tzinfo | None) -> datetime:
    """The time in the policy's zone, which is also what a time without one is taken to be in."""
    if time.tzinfo:
        return time.astimezone(zone) if zone else time
    if zone is None:
        raise ValueError(
            f"{time:%Y-%m-%d %H:%M} has no time zone. "
            "Add a line such as `time zone: Europe/Berlin` to policy.yaml."
        )
    return time.replace(tzinfo=zone)
