"""The rules that the person keeps having to say."""

from collections.abc import Sequence
from typing import NamedTuple

from learnctl_state.lessons import lessons, sayings
from learnctl_state.lessons.lessons import Stored
from learnctl_state.store import Store


class Repeats(NamedTuple):
    messages: int
    """Those that said a rule which an earlier session had been given, or a file already said."""
    unheeded: int
    """Those of them that came after the agent had been told."""
    rules: list[Stored]
    """What they said, the most said first."""


def still_repeated(store: Store, project: str) -> list[Stored]:
    """The lessons that the person says again although they are briefed or in an instruction file.

    The most repeated come first.
    """
    found = [each for each in lessons.most_said(store, [project]) if each.standing.unheeded]
    return sorted(found, key=lambda each: -each.standing.unheeded)


def since(store: Store, projects: Sequence[str] | None, start: float) -> Repeats:
    messages: dict[tuple[str, str], bool] = {}
    rules = []
    for stored in lessons.most_said(store, projects):
        said = sayings.of(store, stored.project, stored.lesson)
        again = [
            each
            for each in said
            if each.at >= start
            and each.session
            and (each.unheeded or each.session != said[0].session)
        ]
        for each in again:
            message = (each.session, each.uuid)
            messages[message] = each.unheeded or messages.get(message, False)
        if again:
            rules.append(stored)
    return Repeats(len(messages), sum(messages.values()), rules)
