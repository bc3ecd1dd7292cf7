"""Dates, times and durations as people type them. What could mean two things is refused."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from itertools import product
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from grader.sheets.cells import parse_number

EXAMPLE = "2026-03-04 23:59"
_AS_TEXT = f"Write it like {EXAMPLE}; in a spreadsheet, format the cell as text first."
_UNITS = {
    timedelta(minutes=1): ("m", "min", "mins", "minute", "minutes"),
    timedelta(hours=1): ("h", "hr", "hrs", "hour", "hours"),
    timedelta(days=1): ("d", "day", "days"),
    timedelta(weeks=1): ("w", "week", "weeks"),
}
_LONGEST = timedelta(days=3650)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_CLOCK = re.compile(r"(?<!\d)(\d\d?)[:.h](\d\d)(?:[:.](\d\d))?(?![\d:]|\.\d)")
_NUMERIC_DATE = re.compile(r"\d{1,4}([-./]) ?\d\d?\1 ?\d{1,4}")
# Chinese and Japanese leave no space between words, so there each character counts as one.
_WORD = re.compile(r"\d+|[\u2e80-\ud7ff]|[^\W\d_\u2e80-\ud7ff]+")


def parse_time(text: str) -> datetime:
    """A date with a time of day, and with a zone only if the text gives one."""
    # dateutil reads `UTC+2` as POSIX does, two hours behind.
    clean = re.sub(r"(?:UTC|GMT) ?(?=[+-]\d)", " ", unicodedata.normalize("NFKC", text).strip())
    clean = clean[:100]
    if is_day_number(clean):
        days = float(clean.replace(",", "."))
        time = _SPREADSHEET_EPOCH + timedelta(seconds=round(days * 86400))
        clean = str(time if days % 1 else time.date())
    try:
        one, other = _readings(clean) or _readings(clean := _in_digits(clean))
    except ValueError as error:
        raise ValueError(
            f"'{text}' is not a date and time. Write it like {EXAMPLE}, "
            "with no zone or with an offset such as +01:00."
        ) from error
    if str(one.year) not in clean or one.year != other.year or one.year < 2000:
        raise ValueError(f"'{text}' has no four-digit year. Write it like {EXAMPLE}.")
    if one.date() != other.date():
        # Where dates have dots, the day always comes first.
        if not re.search(rf"\b\d\d?\. ?\d\d?\. ?{one.year}", clean):
            raise ValueError(
                f"'{text}' is ambiguous: the day and month could be swapped. {_AS_TEXT}"
            )
        one = one.replace(month=other.month, day=other.day)
    if one.hour != other.hour:
        raise ValueError(f"'{text}' has no time of day. Write it like {one:%Y-%m-%d} 23:59.")
    return one


def is_day_number(text: str) -> bool:
    return bool(re.fullmatch(r"\d{5}([.,]\d+)?", text))


def _readings(text: str) -> tuple[datetime, ...]:
    """Two readings, which differ in all that the text leaves open; or none."""
    year_first = bool(re.match(r"\d{4}", text))
    with suppress(ValueError, ArithmeticError):
        return tuple(
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=_offset)
            for default, day_first in [
                (datetime(2000, 1, 1), False),
                (datetime(2004, 3, 3, 1), not year_first),
            ]
        )
    return ()


def _in_digits(text: str) -> str:
    """A time with words in any language, as platforms and spreadsheets write them; else ""."""
    *_, clock = None, *_CLOCK.finditer(text)
    if not clock or re.search(r"\b[A-Z]{3,5}\b|[+-]\d\d:?\d\d$", text[clock.end() :]):
        return ""
    rest = f"{text[: clock.start()]} {text[clock.end() :]}"
    words, numeric = _words(rest), _NUMERIC_DATE.search(rest)
    found = defaultdict(set)
    for months, weekdays, periods in _languages():
        halves = {is_pm for name, is_pm in periods.items() if name in words}
        hour = int(clock[1])
        hour = hour % 12 + 12 * max(halves) if halves and hour <= 12 else hour
        dates = {"": numeric[0].replace(" ", "")} if numeric else {}
        for name in filter(words.__contains__, months):
            numbers = sorted(re.findall(r"\d+", words.replace(name, " ", 1)), key=int)
            if len(numbers) == 2:
                dates[name] = f"{numbers[1]}-{months[name]}-{numbers[0]}"
        for name, date in dates.items():
            # `listopada` is November in Polish and October in Croatian: the weekday tells.
            evidence = any(day in words for day in weekdays), len(name), len(halves)
            found[evidence].add(f"{date} {hour}:{clock[2]}:{clock[3] or '00'}")
    best = found[max(found)] if found else set()
    return best.pop() if len(best) == 1 else ""


def _words(text: str) -> str:
    """The words and numbers, each between spaces, so that `in` finds only whole ones."""
    text = unicodedata.normalize("NFKC", text).casefold()
    words = _WORD.findall(re.sub(r"(?<=[^\W\d])\.(?: (?=m\b))?", "", text))
    # Hebrew joins "in" to the month's name.
    return f" {' '.join(word.lstrip('0ב') for word in words)} "


@cache
def _languages() -> list[tuple[dict[str, int], set[str], dict[str, bool]]]:
    """Each language's months, weekdays, and words for before and after noon."""
    from babel import Locale, localedata

    codes = [code for code in localedata.locale_identifiers() if len(code) == 2]
    languages = []
    for locale in map(Locale.parse, [*codes, "de_AT", "sr_Latn", "zh_Hant", "fil"]):
        months: dict[str, int] = {}
        weekdays = set()
        for use, width in product(("format", "stand-alone"), ("wide", "abbreviated")):
            months |= {_words(name): month for month, name in locale.months[use][width].items()}
            weekdays |= set(map(_words, locale.days[use]["wide"].values()))
        periods = {" am ": False, " pm ": True} | {
            _words(name): not period.startswith(("am", "morning"))
            for period, name in locale.day_periods["format"]["abbreviated"].items()
            if period.startswith(("am", "morning", "pm", "afternoon", "evening"))
        }
        languages.append((months, weekdays, periods))
    return languages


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
