"""The three-way merge of an original's changes into its fork, file by file.

| Original                  | Fork             | Result                                       |
|---------------------------|------------------|----------------------------------------------|
| unchanged                 | changed or added | the fork's                                   |
| changed, added or deleted | unchanged        | the original's                               |
| changed                   | the same change  | either                                       |
| deleted                   | changed          | the fork's, reported                         |
| changed (binary)          | changed          | the original's, reported                     |
| changed (text)            | changed          | by line, then by section; the rest conflicts |
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count

from learnctl_learning.frontmatter import lines, newline
from learnctl_learning.repositories.place import is_within
from learnctl_learning.skills.authoring import LEARNED, append
from learnctl_learning.skills.files import MAIN, File, Files, folders_of, is_prose
from learnctl_learning.skills.sections import Conflict, Parts, merge_sections

ByLine = Callable[[bytes, bytes, bytes], bytes | None]
"""Merges base, ours and theirs; None if they conflict."""

LINE_LIMIT = 5000
"""The most lines of a file that is merged by section. Pairing sections takes quadratic time."""

_BOM = "\ufeff"


@dataclass
class Merge:
    files: dict[str, File] = field(default_factory=dict)
    """A file with conflicts is here as the original has it."""
    unsettled: dict[str, Parts] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def conflicts(self) -> list[tuple[str, Conflict]]:
        return [
            (name, part)
            for name, parts in self.unsettled.items()
            for part in parts
            if isinstance(part, Conflict)
        ]

    def settled(self, answers: Mapping[Conflict, str]) -> dict[str, File]:
        """The files. Where a conflict has no answer, the original's lines stand and the fork's
        are kept too: at the end of prose, and beside any other file."""
        files = dict(self.files)
        for name, parts in self.unsettled.items():
            text = "".join(p if isinstance(p, str) else answers.get(p, p.theirs) for p in parts)
            for part in parts:
                if isinstance(part, str) or part in answers or not part.ours.strip():
                    continue
                if _has_sections(name, part.ours):
                    where = f'"{part.section}"' if part.section else "the opening"
                    text = append(text, f"## {LEARNED}our wording of {where}\n\n{part.ours}")
                else:
                    files[_spare_name(name, files)] = files[name].holding(part.ours)
            files[name] = files[name].holding(text)
        return files


def merge(base: Files, ours: Files, theirs: Files, by_line: ByLine) -> Merge:
    result = Merge()
    for name in sorted({*base, *ours, *theirs}):
        old, mine, new = base.get(name), ours.get(name), theirs.get(name)
        if mine in (old, new):
            kept = new
        elif new == old:
            kept = mine
        elif new is None:
            kept = mine
            result.notes.append(f"{name} was deleted from the original; the fork's stays")
        elif mine is None:
            kept = new
            result.notes.append(f"{name} was deleted from the fork; the original's new one is back")
        else:
            kept = _merge_file(name, old or File(b"", mine.mode), mine, new, by_line, result)
        if kept:
            result.files[name] = kept
    _make_room(result, theirs)
    return result


def _make_room(result: Merge, theirs: Files) -> None:
    """Where one side has a file and the other a folder, the fork's moves aside."""
    for taken in sorted(result.files.keys() & folders_of(result.files)):
        aside = _spare_name(taken, result.files)
        for name in sorted(result.files.keys() - theirs.keys()):
            if is_within(name, taken):
                result.files[aside + name.removeprefix(taken)] = result.files.pop(name)
        result.notes.append(f"The original has its own {taken}; the fork's is now {aside}")


def _spare_name(name: str, files: Files) -> str:
    """Where the fork's version goes. An earlier merge may have put one there already."""
    taken = files.keys() | folders_of(files)
    names = chain([f"{name}.fork"], (f"{name}.fork{number}" for number in count(2)))
    return next(each for each in names if each not in taken)


def _merge_file(name: str, old: File, mine: File, new: File, by_line: ByLine, into: Merge) -> File:
    kept = replace(new, mode=mine.mode if new.mode == old.mode else new.mode)
    if mine.data in (old.data, new.data):
        return kept
    if new.data == old.data:
        return replace(mine, mode=kept.mode)
    if name != MAIN and (old.binary or mine.binary or new.binary):
        into.notes.append(f"{name} changed on both sides; the original's replaces the fork's")
        return new
    old = old.holding(_saved_like(name, old.text, new.text))
    mine = mine.holding(_saved_like(name, mine.text, new.text, old.text))
    if (clean := by_line(old.data, mine.data, new.data)) is not None:
        return replace(kept, data=clean)
    parts: Parts
    appenders = [mine] if is_prose(name) else [mine, new]
    if _has_sections(name, old.text, mine.text, new.text):
        parts = merge_sections(old.text, mine.text, new.text)
    elif old.data.endswith(b"\n") and all(f.data.startswith(old.data) for f in appenders):
        parts = [append(new.text, mine.text.removeprefix(old.text))]
    else:
        parts = [Conflict("", old.text, mine.text, new.text)]
    texts = [part for part in parts if isinstance(part, str)]
    if len(texts) == len(parts):
        return kept.holding("".join(texts))
    into.unsettled[name] = parts
    return kept


def _has_sections(name: str, *texts: str) -> bool:
    return is_prose(name) and all(len(lines(text)) <= LINE_LIMIT for text in texts)


def _saved_like(name: str, text: str, model: str, base: str = "") -> str:
    """With the model's BOM and line endings and, in prose, its spaces at the ends of lines.
    An editor or a formatter would otherwise have changed every line."""
    blank, end = " \t\r\n" if is_prose(name) else "\r\n", newline(model)
    theirs = [line for line in lines(model.removeprefix(_BOM)) if line[-1] in "\r\n"]
    older = [line for line in lines(base.removeprefix(_BOM)) if line[-1] in "\r\n"]
    spellings = {line.rstrip(blank): line for line in (*older, *theirs)}
    known = set(theirs)
    saved = (
        line
        if line in known or line[-1] not in "\r\n"
        else spellings.get(line.rstrip(blank), line.rstrip("\r\n") + end)
        for line in lines(text.removeprefix(_BOM))
    )
    return (_BOM if model.startswith(_BOM) else "") + "".join(saved)
