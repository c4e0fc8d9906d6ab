"""Finding which of many fixed strings a text holds, in one pass over it."""

import re
from collections.abc import Iterable

_COMMONEST_FIRST = " etaoinsrhldcumfpgwybv-_:/.kx"


class Sought:
    """The search stops only at each string's rarest character, so it passes over most of a text."""

    def __init__(self, strings: Iterable[str]) -> None:
        self._by_rarest: dict[str, list[str]] = {}
        for string in strings:
            self._by_rarest.setdefault(max(string, key=_rarity), []).append(string)
        self._pattern = re.compile(
            "|".join(
                f"{re.escape(rarest)}(?:{'|'.join(_around(rarest, each) for each in group)})"
                for rarest, group in self._by_rarest.items()
            )
        )

    def found_in(self, text: str) -> list[str]:
        if not (stops := self._pattern.findall(text)):
            return []
        return [
            string for rarest in set(stops) for string in self._by_rarest[rarest] if string in text
        ]


def _rarity(character: str) -> int:
    place = _COMMONEST_FIRST.find(character)
    return place if place >= 0 else len(_COMMONEST_FIRST)


def _around(character: str, string: str) -> str:
    """A pattern for the rest of a string, to be tried just after that character."""
    before, _, after = string.partition(character)
    ahead = f"(?={re.escape(after)})" if after else ""
    return f"(?<={re.escape(before + character)}){ahead}" if before else ahead
