"""Charts made of plain boxes, so that their labels stay readable at any width."""

from collections.abc import Callable, Sequence
from datetime import date
from math import ceil
from xml.etree.ElementTree import Element

from learnctl_client.reporting.markup import tag
from learnctl_protocol.messages.report import Period, Unit

_LABELS = 5
_ROOM_FOR_VALUES = 10


def columns(
    title: str,
    tone: str,
    unit: Unit,
    points: Sequence[tuple[Period, float | None]],
    written: Callable[[float], str] = "{:.2f}".format,
) -> Element:
    """One column a period. None is a period with nothing to measure, which is not a zero."""
    top = max((value or 0 for _, value in points), default=0)
    every = ceil(len(points) / _LABELS)
    bars, spoken = [], []
    for number, (period, value) in enumerate(points):
        day = date.fromisoformat(period.start)
        label = f"{day:%b %Y}" if unit == "month" else f"{day:%b} {day.day}"
        figure = "no sessions" if value is None else written(value)
        spoken.append(f"{label}: {figure}")
        bar = None
        if value is not None:
            shown = len(points) <= _ROOM_FOR_VALUES or (value == top > 0)
            height = f"height:{100 * value / (top or 1):.1f}%"
            bar = tag("div.bar", tag("span", figure) if shown else None, style=height)
        axis = tag("span.tick", label) if number % every == 0 else None
        bars.append(tag("div.column", bar, axis, title=spoken[-1]))
    described = f"{title}, by {unit}. {'; '.join(spoken)}."
    plot = tag(f"div.plot.{tone}", *bars, role="img", aria_label=described)
    return tag("figure", tag("figcaption", title, tag("span.quiet", f" by {unit}")), plot)


def meter(label: str, share: float, figure: str, tone: str) -> Element:
    """A labelled bar. The figure beside it says the same in words."""
    fill = tag(f"span.{tone}", style=f"width:{100 * share:.1f}%")
    track = tag("span.track", fill, aria_hidden="true")
    return tag("div.meter", tag("span", label), track, tag("span.figure", figure))
