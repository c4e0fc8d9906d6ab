"""SQLite sifts the texts, and only the best few are matched in full.

There is no index: it would slow reading, outgrow the text, and keep words that were forgotten.
"""

from collections.abc import Sequence
from typing import NamedTuple

from learnctl_learning.search.query import Query, spellings
from learnctl_learning.steps.steps import Step
from learnctl_state.lessons import lessons
from learnctl_state.lessons.lessons import Stored
from learnctl_state.store import Store
from learnctl_state.transcripts import turns


class Found(NamedTuple):
    project: str
    step: Step
    terms: frozenset[str]


def best(store: Store, query: Query, projects: Sequence[str] | None, keep: int) -> list[Found]:
    """The steps with the most of the query's terms, and of those the latest."""
    rows = turns.sifted(store, projects, [list(spellings(term)) for term in query.terms])
    query.saw([sum(row[3 + at] for row in rows) for at in range(len(query.terms))])
    found: list[Found] = []
    for row in sorted(rows, key=lambda row: (sum(row[3:]), row[:2]), reverse=True):
        if len(found) == keep or 2 * sum(row[3:]) < len(query.terms):
            break
        if step := turns.get(store, row[1]):
            body = f"{step.text} {step.output}"
            if (terms := query.match(body)) and "learnctl search" not in body:
                found.append(Found(row[2], step, terms))
    return found


def lessons_with(store: Store, query: Query, projects: Sequence[str] | None) -> list[Stored]:
    """Those that may match."""
    return lessons.sifted(store, projects, [list(spellings(term)) for term in query.terms])
