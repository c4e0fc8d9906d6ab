"""SQLite sifts the texts, and only the best few are matched in full.

There is no index: it would slow reading, outgrow the text, and keep words that were forgotten.
"""

from collections.abc import Sequence
from typing import NamedTuple

from learnctl_learning.search.query import Query, spellings
from learnctl_learning.transcripts.steps import Step
from learnctl_state.database import IN_PROJECTS, to_json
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
    tests, values = _tests(query, "text", "output")
    sql = f"SELECT at, id, project, {', '.join(tests)} FROM steps WHERE {IN_PROJECTS}"
    rows = store.db.run(f"{sql} AND ({' OR '.join(tests)})", to_json(projects), *values).fetchall()
    query.saw([sum(row[3 + at] for row in rows) for at in range(len(tests))])
    found: list[Found] = []
    for row in sorted(rows, key=lambda row: (sum(row[3:]), row[:2]), reverse=True):
        if len(found) == keep or 2 * sum(row[3:]) < len(tests):
            break
        if step := turns.get(store, row[1]):
            body = f"{step.text} {step.output}"
            if (terms := query.match(body)) and "learnctl search" not in body:
                found.append(Found(row[2], step, terms))
    return found


def lessons_with(store: Store, query: Query, projects: Sequence[str] | None) -> list[Stored]:
    """Those that may match."""
    tests, values = _tests(query, "lesson")
    return lessons.sifted(store, projects, f"2 * ({' + '.join(tests)}) >= {len(tests)}", *values)


def _tests(query: Query, *columns: str) -> tuple[list[str], list[str]]:
    """For each term, SQL that is true if a column has it; and the parameters, from the second."""
    tests: list[str] = []
    values: list[str] = []
    for term in query.terms:
        first = len(values) + 2
        values += [f"%{each}%" for each in spellings(term)]  # its own % or _ only lets more through
        likes = (f"{c} LIKE ?{n}" for n in range(first, len(values) + 2) for c in columns)
        tests.append(f"({' OR '.join(likes)})")
    return tests, values
