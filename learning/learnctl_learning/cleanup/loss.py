"""The loss check: whether one text still holds all that others said, and nothing more.

`lost` and `invented` name the damage that code can see. Finding none proves nothing, as code cannot
tell a synonym from another word. Only `is_same` shows that nothing is lost.
"""

import re
from collections.abc import Iterator, Sequence

from learnctl_learning.cleanup import marks
from learnctl_learning.cleanup.marks import Literal
from learnctl_learning.inert import inert, visible
from learnctl_learning.redaction import redact
from learnctl_learning.text import clip, one_line

DROPPED_SHARE = 1 / 4
"""With no more than this share of its words left, a sentence is gone."""

_EXACT = ("import", "shell line", "table row", "checkbox")
_BOLD = re.compile(r"(?<![\w/*])\*\*(\w[^*`]*)\*\*(?![\w/*])")
_PRIVATE_USE = 0xF0000


def lost(source: str, survivor: str, *, same_gist: bool = False) -> Iterator[str]:
    """What the survivor drops, weakens or turns round. `same_gist` waives the share of words."""
    by_words = not same_gist and marks.is_japanese(source) == marks.is_japanese(survivor)
    for literal in _missing(source, survivor):
        yield f"loses the {literal.kind} {_quoted(literal.text)}"
    if marks.is_negative(source) and not marks.is_negative(survivor):
        yield "loses a negation"
    elif _is_reversed(source, survivor):
        yield "turns round what is and is not to be done"
    elif marks.is_negative(survivor) != marks.is_negative(source) and not by_words:
        yield "adds a negation"
    kept = marks.sentences(survivor)
    for sentence in marks.sentences(source):
        if by_words and _share(sentence, survivor) <= DROPPED_SHARE:
            yield f"drops {_quoted(sentence)}"
        else:
            yield from min((_weakened(sentence, s) for s in _closest(sentence, kept)), key=len)


def is_same(source: str, survivor: str) -> bool:
    """Whether they differ only in wrapping, bold type, a first capital or a last full stop."""
    return _bare(source) == _bare(survivor)


def _bare(text: str) -> str:
    if re.search(r"(?m)^\s*(?:```|~~~|[-*+>|] |\d+[.)] )", text):  # its lines and indents count
        return text
    text = re.sub(r"\s*\n\s*", " ", text)
    text = marks.outside_code(text, lambda prose: _BOLD.sub(r"\1", prose))
    text = re.sub(r"\A[A-Z](?=[a-z']* )", lambda first: first[0].lower(), text)
    return re.sub(r"(?<=[\w`)])[.。]\Z", "", text)


def invented(sources: Sequence[str], wording: str, context: str = "") -> Iterator[str]:
    """What a new wording says that no source did. It may name where they stood: `context`."""
    said = "\n\n".join(sources)
    known = f"{said}\n\n{context}"
    for literal in _missing(wording, known):
        yield f"invents the {literal.kind} {_quoted(literal.text)}"
    vocabulary = marks.words(known)
    if new := marks.words(wording) - vocabulary:
        yield f"brings in new words ({', '.join(sorted(new)[:5])})"
    for force in sorted(marks.forces(wording) - marks.forces(known)):
        yield f'adds a "{force}"'
    if (marks.is_negative(wording) and not marks.is_negative(known)) or _is_reversed(wording, said):
        yield "adds or turns round a negation"


def made_inert(wording: str, sources: Sequence[str]) -> str:
    """A model's wording, in which only the sources' own imports and code spans can still act."""
    said = "\n\n".join(sources)
    own = {span[0] for span in marks.SPAN.finditer(said)}
    own |= {literal.text for literal in marks.literals(said) if literal.kind == "import"}
    hidden: dict[int, str] = {}

    def hide(found: re.Match[str]) -> str:
        if found[0] not in own:
            return found[0]
        hidden[code := _PRIVATE_USE + len(hidden)] = found[0]
        return chr(code)

    masked = marks.IMPORT.sub(hide, marks.SPAN.sub(hide, redact(visible(wording))))
    return inert(masked).translate(hidden).strip()


def _missing(source: str, holder: str) -> list[Literal]:
    held = marks.literals(holder)
    names = {literal.text for literal in held if literal.kind not in _EXACT}
    prose = one_line(marks.SPAN.sub(" ", holder))

    def is_held(literal: Literal) -> bool:
        if literal in held or literal.kind in _EXACT:
            return literal in held
        # Backticks may come and go. A command is not held by a longer one, and a path or number is.
        within = prose if literal.kind in ("command", "line of code") else holder
        whole = rf"(?<![\w./~-]){re.escape(literal.text)}(?![\w/-]|[.,:]\w)"
        return literal.text in names or bool(re.search(whole, within, re.ASCII))

    return sorted(literal for literal in marks.literals(source) if not is_held(literal))


def _is_reversed(text: str, other: str) -> bool:
    """Whether most words of some stretch stand only on the opposite side in the other text."""
    sides: dict[bool, set[str]] = {False: set(), True: set()}
    for negated, words in marks.stances(other):
        sides[negated] |= words
    return any(
        len(words & sides[not negated] - sides[negated]) > len(words & sides[negated])
        for negated, words in marks.stances(text)
    )


def _share(sentence: str, survivor: str) -> float:
    words = marks.words(sentence)
    return len(words & marks.words(survivor)) / len(words) if words else 1.0


def _closest(sentence: str, candidates: Sequence[str]) -> list[str]:
    """The candidates that share most words with a sentence.

    Its force is compared with these alone, so that an "always" elsewhere does not count for it.
    """
    words = marks.words(sentence)
    fits = [(len(words & own), -len(own)) for own in map(marks.words, candidates)]
    best = max(fits, default=None)
    return [each for each, fit in zip(candidates, fits, strict=True) if fit == best] or [""]


def _weakened(sentence: str, kept: str) -> list[str]:
    before, after = marks.forces(sentence), marks.forces(kept)
    found = [f'loses a "{force}" in {_quoted(sentence)}' for force in sorted(before - after)]
    firm = before & {"must or always", "never"}
    softeners = [marks.HEDGE, marks.FORCES["exception"], *([marks.MILD] if firm else [])]
    if any(len(cue.findall(kept)) > len(cue.findall(sentence)) for cue in softeners):
        found.append(f"weakens {_quoted(sentence)}")
    # A longer sentence may well negate something else as well. One with the same words may not.
    alike = marks.words(kept) == marks.words(sentence)
    if _is_reversed(sentence, kept) or (
        alike and marks.is_negative(kept) != marks.is_negative(sentence)
    ):
        found.append(f"turns round {_quoted(sentence)}")
    return found


def _quoted(text: str) -> str:
    return f'"{clip(text, 60)}"'
