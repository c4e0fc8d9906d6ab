"""From a model's reply to edits that are shown to lose nothing.

An edit can fall short in two ways. A *fault* is a loss or an invention that code can see, and makes
the whole reply invalid. A *doubt* is something that code cannot judge: that edit waits for review.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from learnctl_learning.cleanup import dates, loss, marks
from learnctl_learning.cleanup.edits import Contradiction, Edit, EditsReply, Invalid
from learnctl_learning.cleanup.units import Unit
from learnctl_learning.inert import inert_line
from learnctl_learning.redaction import REDACTED, redact
from learnctl_learning.text import clip, fold, overlap, terms

HEADING_LIMIT = 60
EDITS_LIMIT = 60
ARROW = " → "
"""Between an instinct's trigger and its action."""

_SAME_GIST = 0.6
_NO_TOPIC = marks.words(
    "conventions general guidelines learned lessons misc miscellaneous more notes other rules "
    "規約 規則 方針 全般 その他 ルール"
)
"""The words of a heading under which anything may stand."""


def check(reply: EditsReply, shown: Mapping[int, Unit]) -> list[Edit]:
    """Raises `Invalid`."""

    def unit(number: int) -> Unit:
        if number not in shown:
            raise Invalid(f"There is no unit {number}.")
        return shown[number]

    if len(reply.merges) + len(reply.moves) > EDITS_LIMIT:
        raise Invalid(f"It has more than {EDITS_LIMIT} edits.")
    edits = [_merge([*map(unit, m.absorbs)], unit(m.survivor), m.text) for m in reply.merges]
    for move in reply.moves:
        heading = inert_line(redact(move.heading)).lstrip("# ")
        edits.append(Edit("move", (*map(unit, move.units),), unit(move.to), heading))
    pairs = reply.contradictions[:EDITS_LIMIT]
    resolutions = [_resolve(unit(each.drop), unit(each.keep), each) for each in pairs]
    edits = [edit for edit in edits if edit.changed]
    _check_together(edits)
    if faults := [f"{e.title}: it {why}." for e in (*edits, *resolutions) for why in _faults(e)]:
        raise Invalid(" ".join(faults[:5]))
    edits = [replace(edit, doubt=next(_doubts(edit), "")) for edit in edits]
    # What waits is staged on the result of the rest, so the rest must leave its units as they are.
    edits = [edit for edit in edits if not any(_preempts(edit, each) for each in resolutions)]
    held = {unit for edit in edits if edit.doubt for unit in (edit.target, *edit.units)}
    return [*resolutions, *(edit for edit in edits if edit.doubt or held.isdisjoint(edit.changed))]


def _merge(units: Sequence[Unit], survivor: Unit, text: str) -> Edit:
    text = loss.made_inert(text, [unit.body for unit in (survivor, *units)])
    text = text.removeprefix(survivor.marker.lstrip())
    return Edit("merge", tuple(units), survivor, "" if text == survivor.body else text)


def _resolve(drop: Unit, keep: Unit, reply: Contradiction) -> Edit:
    reason = clip(inert_line(redact(reply.reason)), 400) or "They contradict each other."
    return Edit("resolve", (drop,), keep, loss.made_inert(reply.text, [drop.body]), reason)


def _preempts(edit: Edit, resolution: Edit) -> bool:
    (drop,), keep = resolution.units, resolution.target
    return drop in edit.changed or (edit.target is drop and keep in edit.units)


def _check_together(edits: Sequence[Edit]) -> None:
    merges = [edit for edit in edits if edit.kind == "merge"]
    gone = [unit for edit in merges for unit in edit.units]
    moved = [unit for edit in edits if edit.kind == "move" for unit in edit.units]
    for group in ([*gone, *moved], [*gone, *(edit.target for edit in merges)]):
        for unit, times in Counter(group).items():
            if times > 1:
                raise Invalid(f"{unit.label} is named twice, so it could be lost.")
    for edit in edits:
        if edit.target in gone:
            raise Invalid(f"{edit.title}: that place is itself merged away.")


def _faults(edit: Edit) -> Iterator[str]:
    target = edit.target
    if any(unit.locked for unit in edit.changed) or (target.generated and edit.kind != "resolve"):
        yield "changes a locked unit"
        return  # the other faults would quote it
    if REDACTED in edit.text and not any(REDACTED in unit.body for unit in edit.changed):
        yield "holds a secret, or the mark of one"
    if any(target is unit or unit in target.above for unit in edit.units):
        yield "puts a unit inside itself"
    crosses = len(edit.documents) > 1 and any(each.closed for each in edit.documents)
    if edit.kind != "resolve" and (crosses or (edit.kind, target.kind) == ("move", "record")):
        yield "takes a unit from a place where it has to stay"
    reworded = target if edit.kind == "merge" else edit.units[0]
    if edit.text and edit.kind != "move" and reworded.kind == "block":
        yield "rewords code, a table or a quotation"
    if edit.kind == "merge":
        yield from _merge_faults(edit)
    elif edit.kind == "move":
        yield from _move_faults(edit)
    elif reworded.level:
        yield "overrules a whole section"
    elif edit.text:
        yield from loss.invented([reworded.body], edit.text)


def _merge_faults(edit: Edit) -> Iterator[str]:
    survivor, sources = edit.target, (edit.target, *edit.units)
    wording = edit.text or survivor.body
    for unit in sources if edit.text else edit.units:
        yield from loss.lost(unit.body, wording, same_gist=_is_waived(unit, survivor))
        if not marks.is_negative(unit.body) and unit.forbidden != survivor.forbidden:
            yield "joins what is to be done with what is not"
        if unit.day and survivor.day and unit.day not in (survivor.day, *dates.days(wording)):
            yield f"loses the date {unit.day}"
    if (limit := survivor.document.unit_limit) and len(wording) > limit:
        yield f"leaves more than {limit} characters"
    if edit.text:
        places = (f"{u.document.name} " + " ".join(a.shown for a in u.above) for u in sources)
        yield from loss.invented([unit.body for unit in sources], wording, "\n\n".join(places))
        if not edit.units and len(wording) >= len(survivor.body):
            yield "rewords a unit without shortening it"
        if survivor.kind == "record" and ARROW in survivor.body and ARROW not in wording:
            yield f"loses the{ARROW}after the trigger"


def _move_faults(edit: Edit) -> Iterator[str]:
    to = edit.target
    forbidden = not edit.text and (to.forbids if to.level or to.leads_in else to.forbidden)
    for unit in edit.units:
        if not unit.level and not marks.is_negative(unit.body) and unit.forbidden != forbidden:
            yield "moves between what is to be done and what is not"
    said = marks.literals("\n\n".join(unit.body for unit in edit.units))
    is_rule = marks.is_negative(edit.text) or marks.forces(edit.text) & {"must or always", "only"}
    if len(edit.text) > HEADING_LIMIT or is_rule or marks.literals(edit.text) - said:
        yield "has a heading that is more than a topic"


def _doubts(edit: Edit) -> Iterator[str]:
    target, to = edit.target, edit.target.document
    for unit in edit.units:
        if (source := unit.document).scope != to.scope:
            yield f"It takes text from {source.name} ({source.scope}) to {to.name} ({to.scope})."
        in_place = unit.parent is target.parent and edit.kind == "merge"
        if unit.numbered and not in_place and not to.closed:
            yield "It takes a step out of its place in a numbered list."
        if edit.kind == "move" and unit.day != target.day and not dates.days(unit.body):
            yield "It changes the day that an entry stands under."
    if edit.kind == "merge":
        wording = edit.text or target.body
        if not all(_says_the_same(unit, wording) for unit in (target, *edit.units)):
            yield "Code cannot show that the wordings mean the same."
    elif any(unit.kind not in ("item", "heading") for unit in edit.units):
        yield "It takes prose away from the text around it."
    for unit in edit.units:
        for label in _labels_changed(unit, edit):
            if not _is_only_a_topic(label, unit):
                yield f'"{clip(label, 60)}" may say when {unit.label} applies, and that changes.'


def _says_the_same(unit: Unit, wording: str) -> bool:
    """Two headings may also be forms of one word, as are "Tests" and "Testing"."""
    one_word = unit.level and " " not in unit.body + wording and marks.words(wording)
    alike = one_word and unit.body.isascii() and marks.words(unit.body) == marks.words(wording)
    return bool(alike) or loss.is_same(unit.body, wording)


def _labels_changed(unit: Unit, edit: Edit) -> list[str]:
    """The headings, lead-ins and captions that a unit leaves, and those that it comes under."""
    to, before = edit.target, _labels(unit)
    kept = after = _labels(to)
    if edit.kind == "move" and (to.level or to.divides):
        kept = after = {*after, to.caption or to.shown}
    if edit.kind == "move" and edit.text:  # a new section may stand beside the one that it follows
        kept = {each.shown for each in (*to.above, to) if each.level == 1}
        after = {*after, edit.text}
    return sorted((before - kept) | (after - before))


def _labels(unit: Unit) -> set[str]:
    return {unit.captioned, *(each.shown for each in unit.above)} - {""}


def _is_only_a_topic(label: str, unit: Unit) -> bool:
    """Whether it says nothing that the unit does not say itself."""
    words = marks.words(label)
    qualifies = marks.forces(label) or marks.is_negative(label) or marks.HEDGE.search(fold(label))
    return bool(words) and not qualifies and words - _NO_TOPIC <= marks.words(unit.body)


def _is_waived(unit: Unit, survivor: Unit) -> bool:
    """Whether the two need not share their words."""
    if unit is survivor:
        return False
    if unit.level and survivor.level:
        return marks.words(unit.body) <= _NO_TOPIC
    # Lessons carry an English key, so that wordings and languages meet. It covers one sentence.
    same_key = overlap(terms(unit.gist), terms(survivor.gist)) >= _SAME_GIST
    return same_key and len(marks.sentences(unit.body)) == 1
