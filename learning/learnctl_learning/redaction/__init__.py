"""Replacing secrets before text is stored, logged or sent to a model.

Rules that this module keeps:

- Every rule reads the same text and overlapping finds are joined, so that one rule cannot hide
  part of a secret from another.
- Only text that a further round leaves alone is returned, and the rounds are bounded. That makes
  `redact` idempotent and, as each rule is linear, linear.
- Most text is clean, so a rule runs only if one of its hints is a substring of the text.
"""

import hashlib
import re
import string
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from learnctl_learning.redaction.rules import CONTEXTS, NAMELESS, NAMELESS_LENGTH, TOKENS, Rule
from learnctl_learning.redaction.values import REDACTED
from learnctl_learning.sought import Sought

__all__ = ["REDACTED", "redact", "rules_version", "secrets_in"]

_ROUNDS = 6
_TOKEN_BYTES = (string.ascii_letters + string.digits + "_-").encode()
_SHAPE = bytes(ord("x") if byte in _TOKEN_BYTES else ord(" ") for byte in range(256))
_BASE64 = bytes(ord("x") if byte in _TOKEN_BYTES + b"+/" else ord(" ") for byte in range(256))
_NAMELESS_RUN = b"x" * NAMELESS_LENGTH
_NAMELESS_RUNS = re.compile(_NAMELESS_RUN + b"x*")
_TOKEN_RUN = b"x" * 15
_REACH = 60  # how far a hint can lie before the run, as in a webhook's address
_COUNT = re.compile(r"(?i)\d[\d,.]{0,14}+k?(?: [a-z]{1,12})? ?(?:tokens|トークン)")
_compiled = cache(lambda pattern: re.compile(pattern, re.ASCII | re.MULTILINE))


def _by_hint(rules: Iterable[Rule]) -> dict[str, list[Rule]]:
    table: dict[str, list[Rule]] = {}
    for rule in rules:
        for hint in rule.hints.split():
            table.setdefault(hint, []).append(rule)
    return table


_TOKEN_HINTS = _by_hint(TOKENS)
_CONTEXT_HINTS = _by_hint(CONTEXTS)
_SOUGHT_TOKENS, _SOUGHT_CONTEXTS = Sought(_TOKEN_HINTS), Sought(_CONTEXT_HINTS)


def redact(text: str) -> str:
    """The text with each secret, and nothing around it, replaced by `[REDACTED]`."""
    if not text:
        return text
    for _ in range(_ROUNDS):
        rules = _hinted(text)
        if not rules or not (secrets := sorted(_secrets(text, rules))):
            return text
        kept: list[str] = []
        position = 0
        for start, end in secrets:
            if start > position or not kept:
                kept.append(text[position:start])
            position = max(position, end)
        text = REDACTED.join([*kept, text[position:]])
    return REDACTED


def secrets_in(text: str) -> set[str]:
    return {text[start:end] for start, end in _secrets(text, _hinted(text))}


@cache
def rules_version() -> str:
    """It changes whenever the rules do, so that what is stored can be redacted again."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


def _hinted(text: str) -> list[Rule]:
    rules: list[Rule] = []
    lowered = text.lower()
    for hint in _SOUGHT_CONTEXTS.found_in(lowered):
        rules += _CONTEXT_HINTS[hint]
    if rules:
        met = {each for each in {rule.needs for rule in rules} if _compiled(each).search(lowered)}
        rules = [rule for rule in rules if rule.needs in met]
    data = text.encode("ascii", "replace")
    if _NAMELESS_RUN in data.translate(_BASE64):
        rules.append(NAMELESS)
    shape = data.translate(_SHAPE)
    if (first := shape.find(_TOKEN_RUN)) >= 0:
        last = shape.rfind(_TOKEN_RUN) + len(_TOKEN_RUN)
        for hint in _SOUGHT_TOKENS.found_in(text[max(0, first - _REACH) : last]):
            rules += _TOKEN_HINTS[hint]
    return rules


def _secrets(text: str, rules: list[Rule]) -> Iterator[tuple[int, int]]:
    for rule in set(rules):
        for found in _matches(rule, text):
            group = found.lastindex or 0
            harmless = found[group].startswith(REDACTED[:4]) or _COUNT.match(
                text, found.start(group)
            )
            if not harmless and rule.confirm(found[group], found):
                yield found.span(group)


def _matches(rule: Rule, text: str) -> Iterator[re.Match[str]]:
    pattern = _compiled(rule.pattern)
    if rule is not NAMELESS:
        return pattern.finditer(text)
    # Every long path is such a run, so this saves trying each character of a quarter of all texts.
    runs = _NAMELESS_RUNS.finditer(text.encode("ascii", "replace").translate(_BASE64))
    return filter(None, (pattern.match(text, run.start()) for run in runs))
