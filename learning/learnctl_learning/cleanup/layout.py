"""Carrying out edits on documents.

Rules that this module keeps:

- A unit that no edit names keeps its bytes, and so does the gap between two that stay neighbours.
- What stands under a heading or lead-in goes where that goes, and is never left without it.
- Each result is split again. It counts only if that gives the intended units, in their places.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from learnctl_learning.cleanup import marks
from learnctl_learning.cleanup.edits import Edit, Invalid
from learnctl_learning.cleanup.units import Document, Unit, split


def apply(edits: Sequence[Edit]) -> dict[Document, Document]:
    """What becomes of each document that the edits concern. Raises `Invalid`."""
    tree = Tree(dict.fromkeys(document for edit in edits for document in edit.documents))
    absorbed = []
    for edit in edits:
        if edit.kind == "move":
            tree.move(edit.units, edit.target, edit.text)
        elif edit.kind == "merge":
            tree.reword(edit.target, edit.text)
            absorbed += [(unit, edit.target) for unit in edit.units]
        elif edit.text:
            tree.reword(edit.units[0], edit.text)
        else:
            tree.remove(edit.units[0])
    for unit, survivor in sorted(absorbed, key=lambda pair: -len(pair[0].above)):
        tree.absorb(unit, survivor)
    return {document: tree.result(document) for document in tree.documents}


def feasible(edits: Sequence[Edit]) -> list[Edit]:
    """The edits that can be carried out together.

    No edit loses anything, so it is safe to leave any of them out.
    """

    def extended(kept: list[Edit], more: list[Edit]) -> list[Edit]:
        try:
            apply(kept + more)
        except Invalid:
            half = len(more) // 2
            return extended(extended(kept, more[:half]), more[half:]) if half else kept
        return kept + more

    # A heading can go only after what stands under it has gone.
    return extended(
        [], sorted(edits, key=lambda edit: any(u.level or u.leads_in for u in edit.units))
    )


def repeats(document: Document) -> list[Edit]:
    """Merges for units that repeat exactly, with no heading or caption between them.

    Numbered steps and captions of examples are left alone, since they may be meant twice.
    """
    first: dict[tuple[Unit | None, str, str], Unit] = {}
    found: dict[Unit, list[Unit]] = defaultdict(list)
    parents, units = {unit.parent for unit in document.units}, document.units
    for number, unit in enumerate(units):
        around = units[max(0, number - 1) : number + 2]
        captions = unit.kind == "paragraph" and any(other.kind == "block" for other in around)
        prose = unit.kind in ("item", "paragraph", "record") and not unit.numbered and not captions
        follows_block = number > 0 and around[0].kind == "block"
        twin = follows_block and unit.kind == "block" and around[0].body == unit.body
        if unit.divides and (unit.parent, unit.kind, unit.body) not in first:
            first.clear()
        if unit.kind == "block" and not twin:
            first[None, unit.kind, unit.body] = unit
        elif twin and not unit.generated:
            found[first[None, unit.kind, unit.body]].append(unit)
        elif prose and not unit.generated and unit not in parents and not unit.leads_in:
            original = first.setdefault((unit.parent, unit.kind, unit.body), unit)
            if original is not unit:
                found[original].append(unit)
    return [Edit("merge", tuple(later), original) for original, later in found.items()]


def relocated(edit: Edit, documents: Collection[Document]) -> Edit:
    """The same edit, on documents that were read again. Raises `Invalid` if a unit is gone."""

    def find(old: Unit) -> Unit:
        (document,) = (each for each in documents if each.path == old.document.path)
        alike = [unit for unit in document.units if unit.body == old.body]
        found = [unit for unit in alike if unit.key == old.key] or alike
        if len(found) != 1:
            raise Invalid(f"{old.label} cannot be told apart in {document.name}.")
        return found[0]

    units = tuple(map(find, edit.units))
    target = units[0] if edit.kind == "resolve" else find(edit.target)
    return Edit(edit.kind, units, target, edit.text, edit.doubt)


class Tree:
    """Documents whose units can be rearranged. The units themselves are not changed."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self.documents = list(documents)
        self.children: dict[Unit | Document, list[Unit]] = defaultdict(list)
        self._parents: dict[Unit, Unit | Document] = {}
        self._texts: dict[Unit, str] = {}
        self._after: dict[Unit, Unit] = {}
        self._before: dict[Unit, Unit] = {}
        for document in self.documents:
            for unit in document.units:
                self._parents[unit] = unit.parent or document
                self.children[unit.parent or document].append(unit)
            for first, second in pairwise(document.units):
                self._after[first], self._before[second] = second, first

    def walk(self, node: Unit | Document) -> Iterator[Unit]:
        for child in self.children[node]:
            yield child
            yield from self.walk(child)

    def reword(self, unit: Unit, body: str, marker: str = "") -> None:
        if body:
            marker = marker or unit.marker or ("#" * unit.level + " " if unit.level else "")
            text = marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), body) + "\n"
            self._texts[unit] = text.replace("\n", unit.document.newline)

    def remove(self, unit: Unit) -> None:
        """Remove a unit, and all that stands under it."""
        self.children[self._parents[unit]].remove(unit)

    def adopt(self, parent: Unit | Document, units: Sequence[Unit]) -> None:
        """Make these the parent's children, in place of those that it had."""
        self.children[parent] = list(units)
        self._parents.update(dict.fromkeys(units, parent))

    def absorb(self, unit: Unit, survivor: Unit) -> None:
        _check_links([unit], survivor)
        both_lead = unit.leads_in and survivor.leads_in
        if both_lead or (unit.kind == "heading" and survivor.kind == "heading"):
            for child in list(self.children[unit]):
                self._place(child, survivor, inside=True)
        if self.children[unit]:
            raise Invalid(f"Merging {unit.label} would strand what stands under it.")
        self.remove(unit)

    def move(self, units: Sequence[Unit], to: Unit, heading: str) -> None:
        anchor = self._open_section(to, heading) if heading else to
        for unit in units:
            self._place(unit, anchor, inside=anchor is to or unit is units[0])
            anchor = unit

    def result(self, document: Document) -> Document:
        units = list(self.walk(document))
        own = [self._own_text(unit, document) for unit in units]
        if document.units[0].kind == "record":
            records = zip(units, own, strict=True)
            kept = [
                unit if text is unit.text else replace(unit, text=text) for unit, text in records
            ]
            return replace(document, units=kept)
        places = {unit: number for number, unit in enumerate(units)}
        parents = (self._parents[unit] for unit in units)
        intended = [
            (unit.kind, text.rstrip("\r\n"), places[parent] if isinstance(parent, Unit) else None)
            for unit, text, parent in zip(units, own, parents, strict=True)
        ]
        for result in self.renderings(document):
            if _outline(result) == intended:
                return result
        raise Invalid(f"The edits would change how the rest of {document.name} reads.")

    def renderings(self, document: Document) -> Iterator[Document]:
        """The document with the author's spacing, then with a blank line between new neighbours."""
        units = list(self.walk(document))
        own = [self._own_text(unit, document) for unit in units]
        for blank_lines in (False, True):
            gaps = [self._gap(*pair, document.newline, blank_lines) for pair in pairwise(units)]
            gaps.append(document.units[-1].gap)
            body = "".join(text + gap for text, gap in zip(own, gaps, strict=False))
            yield split(document.holding(body), document)

    def _place(self, unit: Unit, anchor: Unit, *, inside: bool) -> None:
        """Put a unit under the anchor if `inside` is set and it fits there, else after it."""
        carried = [unit, *self.walk(unit)]
        if anchor in carried:
            raise Invalid(f"{unit.label} would be put inside itself.")
        if any(u.generated or (u.redacted and u.document is not anchor.document) for u in carried):
            raise Invalid(f"{unit.label} holds a locked unit, which has to stay.")
        _check_links(carried, anchor)
        self.remove(unit)
        parent: Unit | Document = anchor
        held = self.children[anchor]
        if anchor.level and unit.level > anchor.level:
            at = len(held)
        elif anchor.level and not unit.level:
            # An item placed after a lead-in's list would become part of that list.
            stops = (u.level or (unit.kind == "item" and u.leads_in) for u in held)
            at = next((number for number, stop in enumerate(stops) if stop), len(held))
            while at and held[at - 1].kind == "fixed":
                at -= 1
        elif inside and unit.kind == "item" and held and held[-1].kind == "item":
            at = len(held)
        else:
            parent = self._parents[anchor]
            while isinstance(parent, Unit) and not parent.level:
                if unit.kind == "item" and anchor.kind == "item":
                    break
                anchor, parent = parent, self._parents[parent]
            at = self.children[parent].index(anchor) + 1
        self.children[parent].insert(at, unit)
        self._parents[unit] = parent

    def _open_section(self, near: Unit, title: str) -> Unit:
        """Add a heading after the section of `near`, or first under the document's title."""
        section: Unit | Document = near
        while isinstance(section, Unit) and not section.level:
            section = self._parents[section]
        if isinstance(section, Unit) and section.level > 1:
            parent, level = self._parents[section], section.level
            at = self.children[parent].index(section) + 1
        else:
            parent, held = section, self.children[section]
            at = next((number for number, unit in enumerate(held) if unit.level), len(held))
            level = held[at].level if at < len(held) else 2
        text = f"{'#' * level} {title}{near.document.newline}"
        heading = Unit(near.document, "heading", text, level=level)
        self.children[parent].insert(at, heading)
        self._parents[heading] = parent
        return heading

    def _own_text(self, unit: Unit, document: Document) -> str:
        text = self._texts.get(unit, unit.text)
        return text if unit.document is document else re.sub(r"\r\n?|\n", document.newline, text)

    def _gap(self, first: Unit, second: Unit, newline: str, blank_lines: bool) -> str:
        """The spacing that the author left between units of these kinds, if either shows it."""
        followed, preceded = self._after.get(first), self._before.get(second)
        if followed is second:
            gap = first.gap
            return gap if first.document.newline == newline else newline * gap.count("\n")
        if blank_lines:
            return newline
        if followed and _shape(followed) == _shape(second):
            return newline if first.gap else ""
        if preceded and _shape(preceded) == _shape(first):
            return newline if preceded.gap else ""
        return "" if first.kind == "item" and _shape(first) == _shape(second) else newline


def _shape(unit: Unit) -> tuple[str, bool]:
    return unit.kind, unit.numbered


def _outline(document: Document) -> list[tuple[str, str, int | None]]:
    places = {unit: number for number, unit in enumerate(document.units)}
    return [
        (unit.kind, unit.text.rstrip("\r\n"), places[unit.parent] if unit.parent else None)
        for unit in document.units
    ]


def _check_links(units: Iterable[Unit], to: Unit) -> None:
    folder = os.path.dirname(to.document.path)
    for unit in (unit for unit in units if os.path.dirname(unit.document.path) != folder):
        for kind, text in marks.literals(unit.body):
            if kind in ("import", "link") and not re.match(r"@?[/~]|[a-z+]+:", text):
                raise Invalid(f"{text} would lead somewhere else from {to.document.name}.")
