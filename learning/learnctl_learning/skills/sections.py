"""Merging what `git merge-file` could not. "Ours" is the fork's text, "theirs" the original's.

- What we appended stays at the end, whatever they did there.
- Sections are paired by heading, or by content if renamed, and come in their order.
- Within a section, edits to different lines both apply, and two insertions both stay.
- Only different changes to the same lines conflict.
- If a line that either side added, or both kept, would still be lost, the whole file conflicts.
"""

from dataclasses import dataclass

from learnctl_learning.diffs import edits
from learnctl_learning.frontmatter import lines, newline
from learnctl_learning.markdown import Section, sections


@dataclass(frozen=True)
class Conflict:
    section: str
    base: str
    ours: str
    theirs: str


Parts = list[str | Conflict]
_Edit = tuple[int, int, list[str]]


def merge_sections(base: str, ours: str, theirs: str) -> Parts:
    base, ours, theirs = (_ended(text, newline(theirs)) for text in (base, ours, theirs))
    parts = _merge(base, ours, theirs)
    old, mine, new = (set(filter(str.strip, lines(text))) for text in (base, ours, theirs))
    kept = (part if isinstance(part, str) else part.ours + part.theirs for part in parts)
    owed = (mine & new) | ((mine | new) - old)
    return parts if owed <= set(lines("".join(kept))) else [Conflict("", base, ours, theirs)]


def _merge(base: str, ours: str, theirs: str) -> Parts:
    ours, appended = _split_appended(base, ours)
    old, mine, new = sections(base), sections(ours), sections(theirs)
    in_mine, in_new = _pair(old, mine), _pair(old, new)
    merged: list[Parts] = [[section.text] for section in new]
    known = {section.text.strip() for section in new}
    from_old = {at: index for index, at in in_mine.items()}
    # What only we have goes after the section that it follows in our text.
    first: Parts = []
    last = first
    for at, section in enumerate(mine):
        index = from_old.get(at)
        if index is None:
            if section.text.strip() not in known:
                last.append(section.text)
        elif index in in_new:
            last = merged[in_new[index]] = _merge_lines(old[index], section, new[in_new[index]])
        elif section.text.split() != old[index].text.split():
            last.append(Conflict(section.title, old[index].text, section.text, ""))
    for index in in_new.keys() - in_mine.keys():
        before, after = old[index], new[in_new[index]]
        same = before.text.split() == after.text.split()
        merged[in_new[index]] = [] if same else [Conflict(after.title, before.text, "", after.text)]
    merged.insert(1 if new and not new[0].level else 0, first)
    tail = "".join(part.text for part in sections(appended) if part.text.strip() not in known)
    if set(filter(str.strip, lines(tail))) <= set(lines(_split_appended(base, theirs)[1])):
        tail = ""
    return [*(part for parts in merged for part in parts), tail]


def _ended(text: str, end: str) -> str:
    return text if not text or text.endswith(("\n", "\r")) else text + end


def _split_appended(base: str, text: str) -> tuple[str, str]:
    """Split a text into the part that corresponds to the base, and what was appended."""
    old, new = lines(base), lines(text)
    changed = edits(old, new)
    count = len(changed[-1][2]) if changed and changed[-1][0] == len(old) else 0
    cut, found = len(new) - count, sections(text)
    # A section that was moved to the end was not appended.
    moved = [found[at] for at in _pair(sections(base), found).values()]
    cut = max([cut, *(section.end for section in moved if section.start >= cut)])
    return "".join(new[:cut]), "".join(new[cut:])


def _pair(old: list[Section], new: list[Section]) -> dict[int, int]:
    """For each old section that is still there, its place among the new."""
    candidates = []
    contents = [set(lines(s.text)[s.content - s.start :]) - {"\n", "\r\n"} for s in (*old, *new)]
    for i, before in enumerate(old):
        for j, after in enumerate(new):
            left, right = contents[i], contents[len(old) + j]
            shared = len(left & right) / max(len(left), len(right), 1)
            titled = (bool(before.level), before.title) == (bool(after.level), after.title)
            if titled or shared >= 0.5:
                candidates.append((not titled, -shared, i, j))
    pairs: dict[int, int] = {}
    for _, _, i, j in sorted(candidates):
        if i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def _merge_lines(base: Section, ours: Section, theirs: Section) -> Parts:
    old = lines(base.text)
    their_edits = edits(old, lines(theirs.text))
    our_edits = [edit for edit in edits(old, lines(ours.text)) if edit not in their_edits]
    pending = sorted([*their_edits, *our_edits], key=lambda edit: edit[:2])
    parts: Parts = []
    done = 0
    while pending:
        group = [pending.pop(0)]
        start, end, _ = group[0]
        while pending and pending[0][0] < end:
            group.append(pending.pop(0))
            end = max(end, group[-1][1])
        parts += old[done:start]
        if sum(first < last for first, last, _ in group) <= 1:
            parts += [line for _, _, added in group for line in added]
        else:
            mine, new = (
                _patched(old, start, end, [edit for edit in group if edit in side])
                for side in (our_edits, their_edits)
            )
            parts.append(Conflict(theirs.title, "".join(old[start:end]), mine, new))
        done = end
    return [*parts, *old[done:]]


def _patched(old: list[str], start: int, end: int, made: list[_Edit]) -> str:
    result = []
    for first, last, added in made:
        result += [*old[start:first], *added]
        start = last
    return "".join([*result, *old[start:end]])
