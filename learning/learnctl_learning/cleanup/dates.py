"""Dates in text: finding the absolute ones, and working out the relative ones."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from learnctl_learning.cleanup.marks import SPAN

_DAY = re.compile(r"(?<!\d)(20\d\d)[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)")
_OFFSETS = {"last": -1, "this": 0, "next": 1, "先": -1, "去": -1, "昨": -1, "今": 0, "来": 1}
_DAYS = {"the day before yesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1}
_DAYS |= {"一昨日": -2, "昨日": -1, "今日": 0, "本日": 0, "明日": 1, "明後日": 2}
_UNITS = {"日": "day", "週": "week", "週間": "week", "月": "month", "年": "year"}
_RELATIVE = re.compile(
    r"(?<![a-z0-9_/.-])(?P<before>(?:since|until|till|by|from|of|before|after|for) )?(?<!the )"
    r"(?:(?P<day>the day before yesterday|yesterday|today|tomorrow)"
    r"|(?P<which>last|this|next) (?P<unit>week|month|year)"
    r"|(?<![,–~])(?P<number>\d{1,3}) (?P<span>day|week|month|year)s? ago)(?![a-z0-9_/'’-]|\.\w)"
    r"|(?<![\u4e00-\u9fff])(?:(?P<ja_day>一昨日|昨日|今日|本日|明後日|明日)"
    r"|(?P<ja_which>[先去昨今来])(?P<ja_unit>[週月年]))(?![度末香])"
    r"|(?<!の)(?<!の )(?<![\d.,〜～~-])(?P<ja_number>\d{1,3})(?P<ja_span>日|週間|[かヶカ]月|年)前",
    re.IGNORECASE,
)
_JA_VERB = re.compile(r"(?![中付分時以現])[\u4e00-\u9fff]")
_FORMS: dict[str, tuple[Callable[[date], str], str, str, str]] = {
    # The date's own form, its English article and preposition, and its Japanese ending.
    "day": (date.isoformat, "", "on", ""),
    "week": (lambda day: str(day - timedelta(day.weekday())), "the week of ", "in", "の週"),
    "month": (lambda day: f"{day:%Y-%m}", "", "in", ""),
    "year": (lambda day: f"{day:%Y}", "", "in", "年"),
}


def days(text: str) -> list[str]:
    """The whole dates in it, as YYYY-MM-DD."""
    return [f"{y}-{int(m):02}-{int(d):02}" for y, m, d in _DAY.findall(text)]


def relative(text: str) -> list[str]:
    """The words in it that may depend on when it was written. Code is not looked at."""
    return [found[0] for found in _RELATIVE.finditer(SPAN.sub(" ", text))]


def absolute(text: str, written: date) -> str:
    """The text with each relative date replaced by the date that it meant when written.

    Code cannot tell whether "today" means one day or every day, so the caller must check that.
    """
    code = [range(*span.span()) for span in SPAN.finditer(text)]

    def dated(found: re.Match[str]) -> str:
        if any(found.start() in span for span in code):
            return found[0]
        parts = {k.removeprefix("ja_"): v.lower() for k, v in found.groupdict().items() if v}
        if "day" in parts:
            unit, offset = "day", _DAYS[parts["day"]]
        elif "which" in parts:
            unit, offset = parts["unit"], _OFFSETS[parts["which"]]
        else:
            unit, offset = parts["span"].lstrip("かヶカ"), -int(parts["number"])
        unit = _UNITS.get(unit, unit)
        form, article, preposition, ending = _FORMS[unit]
        words = form(_shifted(written, unit, offset))
        if not found[0].isascii():
            return words + ending + ("に" if _JA_VERB.match(text, found.end()) else "")
        lead = (
            found["before"] or f"{preposition.title() if found[0][0].isupper() else preposition} "
        )
        return lead + article + words

    return _RELATIVE.sub(dated, text)


def _shifted(day: date, unit: str, offset: int) -> date:
    if unit in ("day", "week"):
        return day + timedelta(offset * (7 if unit == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + offset * (12 if unit == "year" else 1), 12)
    return date(year, month + 1, 1)
