"""How late a submission is, and what that costs."""

import math
import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Literal

from grader.results.export.cells import number_cell
from grader.sheets.numbers import parse_number
from grader.text import plural

_PERIODS = {"day": timedelta(days=1), "hour": timedelta(hours=1)}
_PENALTY = re.compile(
    r"(?P<amount>[\d.,]+) *"
    r"(?:(?P<points>points?|pts?|marks?)"
    r"|(?:%|percent)(?: of (?:the )?(?:(?P<earned>earned)|maximum))?)"
    r"(?: *(?:per |a |/) *(?P<period>day|hour))?"
)


@dataclass(frozen=True)
class Penalty:
    amount: float
    # Points, or a percentage of the assignment's maximum or of the student's own mark.
    unit: Literal["points", "maximum", "earned"]
    period: str | None

    def points(self, earned: float, maximum: float) -> float:
        if self.unit == "points":
            return self.amount
        return self.amount / 100 * (earned if self.unit == "earned" else maximum)

    def __str__(self) -> str:
        base = "the mark earned" if self.unit == "earned" else "the maximum"
        percentage = f"{self.amount:g}% of {base}"
        size = plural(self.amount, "point") if self.unit == "points" else percentage
        return f"{size} for each {self.period} begun" if self.period else size


def parse_penalty(text: str) -> Penalty:
    found = _PENALTY.fullmatch(" ".join(unicodedata.normalize("NFKC", text).casefold().split()))
    if not found:
        raise ValueError(
            f"'{text}' is not a penalty. Write 10% per day, 10% of earned per day, "
            "1 point per hour, or a flat 20%."
        )
    amount = parse_number(found["amount"], at_most=100)
    if found["points"]:
        return Penalty(amount, "points", found["period"])
    if amount > 100:
        raise ValueError(f"'{text}' is more than the whole mark. Write 100% at most.")
    return Penalty(amount, "earned" if found["earned"] else "maximum", found["period"])


@dataclass(frozen=True)
class LateRule:
    # None where the platform's own verdict decides.
    deadline: datetime | None
    grace: timedelta
    penalty: Penalty
    cap: Penalty | None

    def periods_late(self, submitted: datetime, deadline: datetime) -> int:
        """How many days or hours have begun since the grace ran out; 1 for a flat penalty."""
        end = deadline + self.grace
        # A deadline of 23:59 covers all of that minute.
        submitted = submitted.replace(microsecond=0, second=submitted.second if end.second else 0)
        elapsed = submitted.astimezone(timezone.utc) - end.astimezone(timezone.utc)
        if elapsed <= timedelta():
            return 0
        if self.penalty.period is None:
            return 1
        if self.penalty.period == "day":
            # By the clock on the wall, so that a day ends at the same time after the clocks change.
            elapsed = submitted.astimezone(end.tzinfo) - end
        return max(1, math.ceil(elapsed / _PERIODS[self.penalty.period]))

    def cost(self, periods: int, earned: float, maximum: float) -> tuple[float, str]:
        """The points lost, and why."""
        lost = periods * self.penalty.points(earned, maximum)
        rule = str(self.penalty)
        if self.cap and self.cap.points(earned, maximum) < lost:
            lost, rule = self.cap.points(earned, maximum), f"{rule}, up to {self.cap}"
        lost = min(lost, earned)
        late = f"{plural(periods, self.penalty.period)} late" if self.penalty.period else "Late"
        return lost, f"{late}: {number_cell(lost)} off ({rule})."
