"""Turns are scanned, not indexed: an index would slow reading and outgrow the text."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from learnctl_learning.search.query import Query
from learnctl_learning.transcripts.steps import Step
from learnctl_state.database import IN_PROJECTS, to_json
from learnctl_state.store import Store
from learnctl_state.transcripts import turns


class Found(NamedTuple):
    project: str
    step: Step
    terms: frozenset[str]


def best(store: Store, query: Query, projects: Sequence[str] | None, keep: int) -> list[Found]:
    """The steps with the most of the query's terms, and of those the latest."""
    # SQLite knows only ASCII's letter case, so it sifts the plain texts and passes on the rest.
    sifts = " OR ".join(["instr(lower(body), ?)"] * len(query.terms))
    sql = (
        "SELECT at, id, project, body FROM (SELECT *, text || ' ' || output AS body FROM steps)"
        f" WHERE {IN_PROJECTS} AND (length(body) != length(CAST(body AS BLOB)) OR {sifts})"
    )
    matches = (
        (len(terms), at, step_id, project, terms)
        for at, step_id, project, body in store.db.run(sql, to_json(projects), *query.terms)
        if (terms := query.match(body)) and "learnctl search" not in body
    )
    return [
        Found(project, step, terms)
        for _, _, step_id, project, terms in heapq.nlargest(keep, matches)
        if (step := turns.get(store, step_id))
    ]
