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

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from learnctl_learning.frontmatter import newline
from learnctl_learning.skills.authoring import LEARNED, append
from learnctl_learning.skills.files import File, Files, is_prose
from learnctl_learning.skills.sections import Conflict, Parts, merge_sections

ByLine = Callable[[bytes, bytes, bytes], bytes | None]
"""Merges base, ours and theirs; None if they conflict."""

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
                if is_prose(name):
                    where = f'"{part.section}"' if part.section else "the opening"
                    text = append(text, f"## {LEARNED}our wording of {where}\n\n{part.ours}")
                else:
                    files[f"{name}.fork"] = files[name].holding(part.ours)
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
    return result


def _merge_file(name: str, old: File, mine: File, new: File, by_line: ByLine, into: Merge) -> File:
    kept = replace(new, mode=mine.mode if new.mode == old.mode else new.mode)
    if mine.data in (old.data, new.data):
        return kept
    if new.data == old.data:
        return replace(mine, mode=kept.mode)
    if old.binary or mine.binary or new.binary:
        into.notes.append(f"{name} changed on both sides; the original's replaces the fork's")
        return new
    old, mine = (file.holding(_saved_like(file.text, new.text)) for file in (old, mine))
    if (clean := by_line(old.data, mine.data, new.data)) is not None:
        return replace(kept, data=clean)
    parts: Parts
    if is_prose(name):
        parts = merge_sections(old.text, mine.text, new.text)
    elif old.data.endswith(b"\n") and all(f.data.startswith(old.data) for f in (mine, new)):
        parts = [append(new.text, mine.text.removeprefix(old.text))]
    else:
        parts = [Conflict("", old.text, mine.text, new.text)]
    texts = [part for part in parts if isinstance(part, str)]
    if len(texts) == len(parts):
        return kept.holding("".join(texts))
    into.unsettled[name] = parts
    return kept


def _saved_like(text: str, model: str) -> str:
    """With the other's BOM and line endings, which would otherwise change every line."""
    if newline(text) != newline(model):
        text = re.sub(r"\r?\n", newline(model), text)
    return (_BOM if model.startswith(_BOM) else "") + text.removeprefix(_BOM)
