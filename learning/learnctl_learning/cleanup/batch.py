"""Which units one call is shown, and how."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import NamedTuple

from learnctl_learning import prompts
from learnctl_learning.cleanup.units import Unit
from learnctl_learning.excerpts.excerpt import fence
from learnctl_learning.redaction import redact
from learnctl_learning.text import terms

FRESH_CHARACTERS = 40_000
TOTAL_CHARACTERS = 60_000
UNIT_CHARACTERS = 8_000
_LABEL = 20  # about what a unit's number and kind add
_COMMON = 30  # a term in more new units than this points to none of them


class Batch(NamedTuple):
    units: dict[int, Unit]
    """By the numbers that the model knows them by."""
    fresh: list[Unit]
    """Those that it has not been shown before."""
    more: bool


def system(task: str) -> str:
    return prompts.load(__package__, "edits").replace(
        "{task}", prompts.load(__package__, task).strip()
    )


def choose(units: Sequence[Unit], seen: Collection[str]) -> Batch:
    """The next new units, then as many others as fit, the most alike first."""
    units = [u for u in units if u.kind != "fixed" and len(u.text) <= UNIT_CHARACTERS]
    allowed, chosen, size = set(units), set[Unit](), 0

    def take(unit: Unit, limit: int) -> bool:
        nonlocal size
        wanted = allowed.intersection([*unit.above, unit]) - chosen
        needed = sum(len(each.text) + len(each.note) + _LABEL for each in wanted)
        if fits := size + needed <= limit:
            chosen.update(wanted)
            size += needed
        return fits

    waiting = [unit for unit in units if unit.key not in seen]
    fresh = [unit for unit in waiting if take(unit, FRESH_CHARACTERS)]
    for unit in _by_likeness([unit for unit in units if unit not in chosen], fresh):
        take(unit, TOTAL_CHARACTERS)
    if len(chosen) == len(units):
        fresh = waiting
    numbered = dict(enumerate((unit for unit in units if unit in chosen), 1))
    return Batch(numbered, fresh, len(fresh) < len(waiting))


def prompt(batch: Batch) -> str:
    fresh = set(batch.fresh) if len(batch.fresh) < len(batch.units) else set()
    parts = []
    for document, entries in groupby(batch.units.items(), lambda entry: entry[1].document):
        lines = [_line(number, unit, unit in fresh) for number, unit in entries]
        title = redact(f"{document.name}: {document.about}")
        parts.append(fence("document", "\n".join([title, *lines])))
    return "\n\n".join(parts)


def again(prompt: str, refused: str) -> str:
    """The same question, with why the last answer would not do."""
    return f"{prompt}\n\n{fence('refused', redact(refused))}"


def _line(number: int, unit: Unit, is_fresh: bool) -> str:
    kind = unit.name or (f"h{unit.level}" if unit.level else unit.kind)
    flags = [
        "step" if unit.numbered else kind,
        "new" if is_fresh else "",
        "locked" if unit.locked else "",
        unit.note,
    ]
    # Further lines are indented, so that no text can pose as another unit.
    return f"[{number}] ({', '.join(filter(None, flags))}) " + unit.shown.replace("\n", "\n    ")


def _by_likeness(others: Sequence[Unit], fresh: Sequence[Unit]) -> list[Unit]:
    holders: dict[str, list[Unit]] = defaultdict(list)
    for unit in fresh:
        for term in terms(f"{unit.body} {unit.gist}"):
            holders[term].append(unit)

    def likeness(unit: Unit) -> float:
        own = terms(f"{unit.body} {unit.gist}")
        telling = (holders[term] for term in own if 0 < len(holders.get(term, ())) < _COMMON)
        shared = Counter(holder for each in telling for holder in each)
        return max(shared.values(), default=0) / (len(own) + 2)

    return sorted(others, key=likeness, reverse=True) if fresh else []
