"""The review sheet: what each of a link's workers earned, and what to do about it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from io import BytesIO
from statistics import median
from typing import Annotated, Literal, get_args

from django.http import FileResponse
from django.utils import timezone
from msgspec import Meta, Struct

from analysis.crowd.managing.forms import MAX_REWARD
from analysis.crowd.managing.links import record_action
from analysis.crowd.managing.tallies import Tally, tally
from analysis.crowd.models import Link, Outcome
from analysis.crowd.stopping import reaches
from annotator.exports.tasks import file_name
from annotator.formats.base import Notes
from annotator.formats.tables import delimited, workbook_writer
from annotator.formats.tables.grid import Cell, Output
from annotator.models import Author
from annotator.wording import counted

# Those that need a manager's eye come first.
Decision = Literal["look", "reject", "pay_for_time", "return", "wait", "approve"]
DECISIONS: dict[Decision, str] = {
    "look": "Look first",
    "reject": "Reject",
    "pay_for_time": "Pay for time",
    "return": "Ask to return",
    "wait": "Wait",
    "approve": "Approve",
}
FileKind = Literal["csv", "xlsx", "ids"]
# A worker is too fast at under this share of the usual time on an item.
TOO_FAST = 1 / 3
FEWEST_FOR_A_PACE = 5
GONE_AFTER = timedelta(days=1)
_HEADINGS = [
    "platform_id",
    "worker",
    "outcome",
    "items",
    "active_minutes",
    "minutes_on_items",
    "checks",
    "accuracy_percent",
    "test_percent",
    "hourly_pay",
    "decision",
    "reason",
]


class AtReward(Struct):
    reward: (
        Annotated[float, Meta(ge=0, le=MAX_REWARD, description="Left out, the link's.")] | None
    ) = None


class WhichSheet(AtReward):
    to: Annotated[FileKind, Meta(description="`ids` lists those to approve, one a line.")] = "csv"


@dataclass
class Row:
    tally: Tally
    # If they were given the whole reward. Only for those who finished an item of the task.
    hourly_pay: float | None
    decision: Decision
    reason: str

    @property
    def title(self) -> str:
        return DECISIONS[self.decision]


class Review:
    def __init__(self, link: Link, reward: float | None = None) -> None:
        self.link = link
        self.reward = link.reward if reward is None else reward
        tallies = tally(link.workers.select_related("author").order_by("pk"))
        completed = [one for one in tallies if one.worker.outcome == Outcome.COMPLETED]
        self.completed = len(completed)
        self.median_seconds = _median(one.active_seconds for one in completed)
        self.median_hourly_pay = _median(map(self._hourly_pay, completed))
        paces = [one.seconds_an_item for one in completed]
        self._usual_pace = _median(paces) if len(paces) >= FEWEST_FOR_A_PACE else None
        rows = (Row(one, self._hourly_pay(one), *self._suggestion(one)) for one in tallies)
        self.rows = sorted(rows, key=lambda row: get_args(Decision).index(row.decision))

    @property
    def ids_to_approve(self) -> list[str]:
        ids = (row.tally.worker.given_id for row in self.rows if row.decision == "approve")
        return [one for one in ids if one]

    def _hourly_pay(self, one: Tally) -> float | None:
        if self.reward is None or not (one.items and one.active_seconds):
            return None
        return self.reward * 3600 / one.active_seconds

    def _suggestion(self, one: Tally) -> tuple[Decision, str]:
        worker, items = one.worker, counted(one.items, "item")
        match worker.outcome:
            case "":
                return self._unended(one)
            case Outcome.DECLINED:
                return "return", "Did not consent, or took their consent back."
            case Outcome.UNQUALIFIED:
                return "pay_for_time", f"Did not pass the test.{self._owed(one)}"
            case Outcome.NO_WORK:
                return "pay_for_time", f"There was no work for them.{self._owed(one)}"
        inaccurate, hasty = self._inaccuracy(one), self._haste(one)
        if worker.author.excluded:
            decision: Decision = "reject" if inaccurate and hasty else "look"
            return decision, f"Stopped, with {items} done.{inaccurate}{hasty}"
        if worker.outcome == Outcome.LEFT:
            if not one.items:
                return "return", "Left before finishing an item."
            return self._part_done(one, f"Left early, with {items} done.")
        # Speed alone is no fault in someone whose checks are right.
        if (inaccurate and not worker.reinstated) or (hasty and not one.checks):
            return "look", f"Completed {items}.{inaccurate}{hasty}"
        return "approve", f"Completed {items}."

    def _unended(self, one: Tally) -> tuple[Decision, str]:
        where = f"at the {one.worker.stage} step, with {counted(one.items, 'item')} done."
        if self.link.revoked_at and one.worker.seen_at > self.link.revoked_at - GONE_AFTER:
            return self._part_done(one, f"Was shut out by revoking, {where}")
        if one.worker.seen_at > timezone.now() - GONE_AFTER:
            return "wait", f"Is {where}"
        if one.items:
            return self._part_done(one, f"Went away {where}")
        return "return", f"Went away {where}"

    def _part_done(self, one: Tally, how: str) -> tuple[Decision, str]:
        """Their work counts, though it never had the last look at their checks."""
        inaccurate = self._inaccuracy(one)
        return "look" if inaccurate else "pay_for_time", f"{how}{inaccurate}{self._owed(one)}"

    def _inaccuracy(self, one: Tally) -> str:
        least = self.link.least_accuracy
        if one.accuracy is None or reaches(one.accuracy, 1, least):
            return ""
        percent, checks = min(round(100 * one.accuracy), least - 1), counted(one.checks, "check")
        return f" Scored {percent}% on {checks}, below the threshold of {least}%."

    def _haste(self, one: Tally) -> str:
        pace, usual = one.seconds_an_item, self._usual_pace
        if pace is None or usual is None or pace >= usual * TOO_FAST:
            return ""
        return f" Took {pace:,.1f} s an item, where {usual:,.1f} s is usual."

    def _owed(self, one: Tally) -> str:
        if self.median_hourly_pay is None:
            return ""
        owed = self.median_hourly_pay * one.active_seconds / 3600
        return f" Their time comes to {min(owed, self.reward or 0):,.2f} at the median hourly pay."


def _median(values: Iterable[float | None]) -> float | None:
    known = [one for one in values if one is not None]
    return median(known) if known else None


def review_file(manager: Author, link: Link, asked: WhichSheet) -> FileResponse:
    review = Review(link, asked.reward)
    table = Output(_HEADINGS, map(_cells, review.rows), len(review.rows))
    parts: Iterable[bytes]
    if asked.to == "ids":
        parts, suffix = (f"{one}\n".encode() for one in review.ids_to_approve), "-approve.txt"
    elif asked.to == "csv":
        parts, suffix = delimited.encoded(table, Notes(), ","), "-review.csv"
    else:
        parts, suffix = workbook_writer.encoded(table, Notes(), "review"), "-review.xlsx"
    content, name = BytesIO(b"".join(parts)), file_name(link.project, f"-link-{link.pk}{suffix}")
    record_action(manager, f"Downloaded the review sheet of the link {link.name!r}.", "export")
    return FileResponse(content, as_attachment=True, filename=name)


def _cells(row: Row) -> list[Cell]:
    one, worker = row.tally, row.tally.worker
    return [
        worker.given_id or "",
        str(worker),
        worker.outcome,
        one.items,
        _rounded(one.active_seconds, 1 / 60),
        _rounded(one.item_seconds, 1 / 60),
        one.checks,
        _rounded(one.accuracy, 100),
        _rounded(one.test_score, 100),
        _rounded(row.hourly_pay),
        row.decision,
        row.reason,
    ]


def _rounded(value: float | None, factor: float = 1) -> Cell:
    return "" if value is None else round(value * factor, 2)
