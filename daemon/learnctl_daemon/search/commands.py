"""`search`. SQLite sifts the texts, and only the best few are matched in full.

There is no index: it would slow reading, outgrow the text, and keep words that were forgotten.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from anyio import from_thread

from learnctl_daemon import progress
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, Features, reading
from learnctl_daemon.item import Kind
from learnctl_learning.search.query import QUERY_LIMIT, Query
from learnctl_learning.steps.steps import Step
from learnctl_learning.text import clip, fold, one_line
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.common import Scope
from learnctl_protocol.messages.search import Hit, Hits, Search
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_CANDIDATES = 300
# What was already drawn from the turns goes before them. Skills are long, and match by chance.
_WEIGHTS = {"skill": 0.9, "turn": 1.0}
_ITEM_WEIGHT = 1.3
# A hit's kind, by the last word of an item's label, where the two differ.
_KINDS = {"fact": "lesson", "instinct": "lesson", "mistake": "fix"}
Match = tuple[frozenset[str], int, Hit]
"""The terms found, and the length of the text that they were found in."""


def search(others: Features, core: Core, request: Search) -> Hits:
    if len(request.text) > QUERY_LIMIT:
        raise Refusal(f"Search text is at most {QUERY_LIMIT:,} characters.", "Give a few words.")
    query = Query(request.text)
    if not query.phrase:
        raise Refusal("There is nothing to search for.", "Give a few words.")
    ids = core.scope_ids(request.scope)
    found = [each for kind in others.kinds for each in _items(kind, core, request.scope, query)]
    from_thread.run(progress.report, "Searching")
    found += _turns(core.store, query, ids, max(_CANDIDATES, request.limit))
    hits = []
    for terms, length, hit in found:
        if terms:
            hit.score = round(query.score(terms, length) * _WEIGHTS.get(hit.kind, _ITEM_WEIGHT), 3)
            hit.project_name = core.projects.get(hit.project).name
            hits.append(hit)
    hits.sort(key=lambda hit: (-hit.score, -(hit.at or 0)))
    return Hits(hits[: request.limit])


def _items(kind: Kind, core: Core, scope: Scope, query: Query) -> Iterator[Match]:
    for item in kind.sifted(core, scope, query) if kind.sifted else kind.listed(core, scope):
        searched, shown = item.searched(query)
        if not item.is_retired and (terms := query.match(searched)):
            label = f"{item.label}, {item.why_not}" if item.why_not else item.label
            noun = item.label.split()[-1]
            hit = Hit(_KINDS.get(noun, noun), item.id.name, item.id.project, "", label, shown)
            yield terms, len(searched), hit


def _turns(store: Store, query: Query, ids: list[str] | None, keep: int) -> list[Match]:
    found: dict[str, Match] = {}
    for project, step, terms in islice(_best_steps(store, query, ids), keep):
        text = query.snippet(f"{step.text} → {step.output}" if step.output else step.text)
        following = turns.of_session(store, project, step.session, after=step.id, limit=3)
        then = [f"{_label(s)}: {clip(one_line(s.text), 160)}" for s in following if s.text]
        hit = Hit("turn", step.session, project, "", _label(step), text, step.at, then)
        found.setdefault(fold(text), (terms, len(step.text) + len(step.output), hit))
    return list(found.values())


def _best_steps(
    store: Store, query: Query, ids: list[str] | None
) -> Iterator[tuple[str, Step, frozenset[str]]]:
    """Those with the most of the query's terms first, and of those the latest."""
    rows = turns.sifted(store, ids, query.spellings)
    query.saw([sum(row[3 + at] for row in rows) for at in range(len(query.terms))])
    for _, number, project, *has in sorted(rows, key=lambda r: (sum(r[3:]), r[:2]), reverse=True):
        if 2 * sum(has) >= len(query.terms) and (step := turns.get(store, number)):
            body = f"{step.text} {step.output}"
            if (terms := query.match(body)) and "learnctl search" not in body:
                yield project, step, terms


def _label(step: Step) -> str:
    if step.kind != "tool":
        return "user" if step.spoken else "agent"
    return step.tool if step.outcome == "ok" else f"{step.tool} ({step.outcome})"


def feature(others: Features) -> Feature:
    command = Command(Search, reading(partial(search, others)), fresh=["turns", "lessons"])
    return Feature(commands=[command])
