"""What is known of a model by its name: its price, whether it takes an effort, what can run it.

A name is read as a family and a version, so that a dated id, a gateway's prefix, an alias and a
model that is newer than this table all find their family.
"""

import re
from typing import NamedTuple

from learnctl_daemon.backends.base import Usage
from learnctl_state.runs.ledger import Cost
from learnctl_state.settings import Model, Price

Version = tuple[int, ...]

_PRICES: dict[tuple[str, Version], Price] = {
    ("haiku", (5, 5)): Price(0.10, 0.50),
    ("sonnet", (5, 5)): Price(2, 10),
    ("opus", (5, 5)): Price(4, 20),
}
# The dearest of each family since 4.5. An alias may stand for any of those.
_FAMILY_PRICES = {
    "haiku": Price(1, 5),
    "sonnet": Price(3, 15),
    "opus": Price(5, 25),
    "fable": Price(10, 50),
}
_UNKNOWN_PRICE = Price(15, 75)  # as much as any has cost, so that the budget errs on the safe side
REGIONAL = 1.1  # what a cloud charges for keeping a request in one geography
_LONG_PROMPT = 100_000  # tokens; past it, Haiku 5.5 costs five times as much
_ALIASES = {"opusplan": "opus", "default": "opus", "best": "fable"}
_EFFORT_SINCE = {"haiku": (5, 5), "sonnet": (4, 6), "opus": (4, 5), "fable": (5, 0)}
_CLAUDE_CODE_SINCE = {
    ("opus", (5, 5)): (2, 1, 280),
    ("sonnet", (5, 5)): (2, 1, 284),
    ("haiku", (5, 5)): (2, 1, 293),
}
_NAME = re.compile(r"(haiku|sonnet|opus|fable)(?:-(\d\d?)(?:[-.](\d\d?))?(?!\d))?")


class _Name(NamedTuple):
    family: str
    version: Version
    """Empty for an alias."""


def cost(settings: Model, model: str, usage: Usage, markup: float = 1) -> Cost:
    """A price in the config is what is paid, so it takes no markup."""
    name = _read(model)
    retired = name.family == "opus" and name.version and name.version < (4, 5)
    listed = None if retired else _PRICES.get(name) or _FAMILY_PRICES.get(name.family)
    price = settings.prices.get(model) or listed or _UNKNOWN_PRICE
    usd = (usage.input_tokens * price.input + usage.output_tokens * price.output) / 1e6
    usd *= 1 if model in settings.prices else markup
    if name == ("haiku", (5, 5)) and usage.input_tokens > _LONG_PROMPT:
        usd *= 5
    return Cost(usage.input_tokens + usage.output_tokens, usd)


def version_of(model: str) -> Version:
    """Empty if its name has none."""
    return _read(model).version


def takes_effort(model: str) -> bool:
    """The API refuses the parameter for a model that does not."""
    name = _read(model)
    return name.family in _EFFORT_SINCE and name.version >= _EFFORT_SINCE[name.family]


def claude_code_since(model: str) -> Version:
    """The oldest Claude Code that is known to run it. An alias means what that one has."""
    name = _read(model)
    known = (need for key, need in _CLAUDE_CODE_SINCE.items() if key[0] == name[0] and key <= name)
    return max(known, default=())


def _read(model: str) -> _Name:
    found = _NAME.search(_ALIASES.get(model.lower(), model.lower()))
    if found is None:
        return _Name("", ())
    return _Name(found[1], (int(found[2]), int(found[3] or 0)) if found[2] else ())
