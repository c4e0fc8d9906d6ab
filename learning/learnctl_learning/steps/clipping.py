"""Cutting text down for storage. Redaction comes first, so that no cut hides a secret from it."""

from functools import lru_cache

from learnctl_learning.redaction import redact
from learnctl_learning.text import clip, clip_middle

_MARGIN = 400  # redacted past each cut, so that a secret lying across the cut is still whole
_PROSE_LIMIT = 3000  # a model is shown far less, but for the exchange around a correction
_OPENING_LIMIT = 200
_redact_again = lru_cache(maxsize=128)(redact)  # a third of all calls name a recent file or command


def head(text: str, limit: int) -> str:
    return clip(_redact_again(text[: limit + _MARGIN]), limit)


def ends(text: str, limit: int) -> str:
    reach = limit // 2 + _MARGIN
    if len(text) <= 2 * reach:
        return clip_middle(redact(text), limit)
    half = (limit - 3) // 2
    return f"{redact(text[:reach])[:half]} … {redact(text[-reach:])[-half:]}"


def kept_of_prose(text: str, *, skim: bool) -> str:
    """To skim is to keep only its opening, which is all that finding a correction needs."""
    return head(text, _OPENING_LIMIT) if skim else ends(text, _PROSE_LIMIT)
