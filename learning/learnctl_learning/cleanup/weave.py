"""Making one skill of several, by code alone, so that no step depends on a model to be kept.

Rules that this module keeps:

- What two skills have under the same headings appears once. Whatever only one has follows the unit
  that it followed there.
- A step or code block that one has twice, or in another order, stays in each place.
- Where two call different steps by one number, the later says which variant it belongs to.
- The result is split again, and counts only if it has every unit of every skill. Only the titles of
  those that are absorbed go.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from learnctl_learning import frontmatter
from learnctl_learning.cleanup.edits import Invalid
from learnctl_learning.cleanup.layout import Tree
from learnctl_learning.cleanup.units import Document, Unit
from learnctl_learning.text import fold

_CITES_A_STEP = re.compile(r"(?i)(?:steps?|items?|手順|ステップ) ?#?[\d０-９]|[\d０-９]番")
_STEP = re.compile(r"(?:step|phase|手順|ステップ)? ?[a-z]?\d+")
_VARIANT = re.compile(r" \(variant \d+\)$")
_DEEPEST = 7


def weave(documents: Sequence[Document]) -> Document:
    """The first document, with all that the others add. Raises `Invalid`."""
    survivor, tree = documents[0], Tree(documents)
    for variant, other in enumerate(documents[1:], 2):
        if _settings(other) != _settings(survivor):
            raise Invalid(f"{survivor.name} and {other.name} differ in their frontmatter.")
        title, top = _title(other), _title(survivor) or survivor
        units = [unit for unit in tree.children[other] if unit is not title]
        _add(tree, top, units + (tree.children[title] if title else []), variant)
    titles = {_title(other) for other in documents[1:]}
    wanted = {_identity(unit) for each in documents for unit in each.units if unit not in titles}
    for result in tree.renderings(survivor):
        if wanted <= set(map(_identity, result.units)):
            return result
    raise Invalid(f"Their steps cannot be put into {survivor.name} without changing one.")


def renumbered(document: Document) -> str:
    """Its text with each numbered list counting up again, unless something cites a number."""
    prose = (unit.body for unit in document.units if unit.kind in ("item", "paragraph"))
    if any(map(_CITES_A_STEP.search, prose)):
        return document.text
    tree = Tree([document])
    for siblings in list(tree.children.values()):
        for numbered, run in groupby(siblings, lambda unit: unit.numbered):
            steps = list(run) if numbered else []
            numbers = [int(step.marker.strip()[:-1]) for step in steps]
            for number, step in enumerate(steps, min(numbers, default=0)):
                if (marker := re.sub(r"\d+", str(number), step.marker)) != step.marker:
                    tree.reword(step, step.body, marker)
    return next(tree.renderings(document)).text


def _add(tree: Tree, parent: Unit | Document, units: Sequence[Unit], variant: int) -> None:
    held, at = list(tree.children[parent]), 0
    taken = set(map(_step, held)) - {""}
    twins = _twins(tree, units, held)
    for number, (unit, twin) in enumerate(zip(units, twins, strict=True)):
        if twin:
            _add(tree, twin, tree.children[unit], variant)
            at = max(at, held.index(twin) + 1)
            continue
        # Put it just before the next shared unit, so that each skill's own steps stay together.
        following = (held.index(each) for each in twins[number:] if each)
        at = max(at, next(following, len(held)))
        while unit.kind == "item" and at and _opens_a_list(tree, held[at - 1]):
            at -= 1
        if _step(unit) in taken:
            tree.reword(unit, f"{unit.body} (variant {variant})")
        held.insert(at, unit)
        at += 1
    # Text comes before subsections, and a deeper heading before a higher one that would claim it.
    tree.adopt(parent, sorted(held, key=lambda unit: -(unit.level or _DEEPEST)))


def _twins(tree: Tree, units: Sequence[Unit], held: Sequence[Unit]) -> list[Unit | None]:
    found, passed = [], 0
    for unit in units:
        ordered = unit.numbered or unit.kind == "block"
        found.append(twin := _twin(tree, unit, held[passed:] if ordered else held))
        if twin and ordered:
            passed = held.index(twin) + 1
    return found


def _twin(tree: Tree, unit: Unit, held: Sequence[Unit]) -> Unit | None:
    """The unit in `held` that says the same as `unit`, if there is one.

    Two captions only match if the blocks that they introduce match too.
    """

    def shape(each: Unit) -> tuple[object, ...]:
        shown = [child.body for child in tree.children[each] if child.kind != "item"]
        return (each.level, fold(each.body)) if each.level else (each.kind, each.body, shown)

    wanted = shape(unit)
    return next((each for each in held if each.kind == unit.kind and shape(each) == wanted), None)


def _step(unit: Unit) -> str:
    """How a heading such as "Step 3: Extract" numbers itself."""
    return found[0] if unit.level and (found := _STEP.match(fold(unit.body))) else ""


def _opens_a_list(tree: Tree, unit: Unit) -> bool:
    lists = all(child.kind == "item" for child in tree.children[unit])
    return unit.kind == "paragraph" and unit.leads_in and lists


def _identity(unit: Unit) -> tuple[str, str, bool]:
    if unit.level:
        return unit.kind, fold(_VARIANT.split(unit.body)[0]), False
    return unit.kind, unit.body, unit.forbidden


def _title(document: Document) -> Unit | None:
    """The one top heading that all the rest stands under."""
    headings = [unit for unit in document.units if unit.level]
    tops = [unit for unit in headings if unit.level == 1]
    return tops[0] if tops and tops == headings[:1] and not tops[0].forbids else None


def _settings(document: Document) -> dict[str, object]:
    fields = frontmatter.split(document.head).fields
    return {key: value for key, value in fields.items() if key not in ("name", "description")}
