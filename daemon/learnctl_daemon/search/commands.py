"""`search`. Turns are scanned, not indexed: an index would slow reading and outgrow the text."""

import heapq
from collections.abc import Iterator

import anyio.to_thread

from learnctl_daemon import progress
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature
from learnctl_daemon.pacing import paced
from learnctl_learning.redaction import redact
from learnctl_learning.search.query import QUERY_LIMIT, Query
from learnctl_learning.text import clip, fold, one_line
from learnctl_learning.transcripts.steps import Step
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.search import Hit, Hits, Search
from learnctl_state.database import to_json
from learnctl_state.lessons import lessons
from learnctl_state.mistakes import fixes
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.skills import inventory
from learnctl_state.transcripts import turns

_BATCH = 500
_CANDIDATES = 300
# What was already drawn from the turns goes before them. Skills are long, and match by chance.
_WEIGHTS = {"lesson": 1.3, "fix": 1.3, "skill": 0.9, "turn": 1.0}

Match = tuple[frozenset[str], int, Hit]
"""The terms found, and the length of the text that they were found in."""


async def search(core: Core, request: Search) -> Hits:
    if len(request.text) > QUERY_LIMIT:
        raise Refusal(f"Search text is at most {QUERY_LIMIT:,} characters.", "Give a few words.")
    query = Query(request.text)
    if not query.phrase:
        raise Refusal("There is nothing to search for.", "Give a few words.")
    ids = core.scope_ids(request.scope)
    projects = [GLOBAL, *core.projects.all()] if ids is None else [core.project(request.scope)]
    found: list[Match] = []
    async for searched, hit in paced(core, _learned(core, ids, projects)):
        found.append((query.match(searched), len(searched), hit))
    found += await anyio.to_thread.run_sync(_skills, core, query, projects)
    found += await _turns(core, query, ids, max(_CANDIDATES, request.limit))
    hits = []
    for terms, length, hit in found:
        if terms:
            hit.score = round(query.score(terms, length) * _WEIGHTS[hit.kind], 3)
            hit.project_name = core.projects.get(hit.project).name
            hits.append(hit)
    hits.sort(key=lambda hit: (-hit.score, -(hit.at or 0)))
    return Hits(hits[: request.limit])


def _learned(
    core: Core, ids: list[str] | None, projects: list[Project]
) -> Iterator[tuple[str, Hit]]:
    for project, lesson, standing, _ in lessons.listed(core.store, ids):
        label = f"{lesson.kind}, {standing.why_not}" if standing.why_not else lesson.kind
        searched = f"{lesson.trigger} {lesson.text} {lesson.key} {lesson.id}"
        yield searched, Hit("lesson", lesson.id, project, "", label, lesson.line)
    for each in projects:
        for fix in fixes.of(core.store, core.settings(each), each.id):
            label = "fix" if fix.state == "known" else f"fix, {fix.state}"
            hit = Hit("fix", fix.id, each.id, "", label, fix.observation, fix.shown.at)
            yield f"{fix.shown.summary} {fix.commands.error}", hit


def _skills(core: Core, query: Query, projects: list[Project]) -> list[Match]:
    found = {}
    for project in projects:
        for skill in inventory.inventory(core.store, project):
            added = inventory.project_additions(core.store, skill, project.id)
            key = (project.id if added else skill.scope, skill.name)
            if key in found or skill.state not in ("active", "quarantined"):
                continue
            head = f"{skill.name}: {skill.description}"
            body = inventory.effective_text(core.store, skill, project.id)
            terms = query.match(head)
            if not terms and "" in (in_body := query.match(body)):
                head, terms = body, in_body
            text = query.snippet(redact(head)) if terms else ""
            hit = Hit("skill", skill.name, key[0], "", f"{skill.origin} skill", text)
            found[key] = terms, len(head), hit
    return list(found.values())


async def _turns(core: Core, query: Query, ids: list[str] | None, keep: int) -> list[Match]:
    db = core.store.db
    # SQLite knows only ASCII's letter case, so it sifts the plain texts and passes on the rest.
    sifts = " OR ".join(["instr(lower(body), ?)"] * len(query.terms))
    sql = (
        "SELECT at, id, project, body FROM (SELECT *, text || ' ' || output AS body FROM steps)"
        " WHERE id > ? AND id <= ?"
        " AND (?3 = 'null' OR +project IN (SELECT value FROM json_each(?3)))"
        f" AND (length(body) != length(CAST(body AS BLOB)) OR {sifts})"
    )
    best: list[tuple[int, float, int, str, frozenset[str]]] = []
    first, last = (db.value(f"SELECT {end}(id) FROM steps") or 0 for end in ("min", "max"))
    for after in range(first - 1, last, _BATCH):
        rows = db.run(sql, after, after + _BATCH, to_json(ids), *query.terms).fetchall()
        for at, step_id, project, body in rows:
            if (terms := query.match(body)) and "learnctl search" not in body:
                push = heapq.heappush if len(best) < keep else heapq.heappushpop
                push(best, (len(terms), at, step_id, project, terms))
        await progress.report("Searching", after - first + 1, last - first + 1)
        await core.give_way()
    found: dict[str, Match] = {}
    for _, _, step_id, project, terms in sorted(best, reverse=True):
        for step in turns.select(core.store, "id = ?", step_id):
            text = query.snippet(f"{step.text} → {step.output}" if step.output else step.text)
            following = turns.of_session(core.store, project, step.session, after=step.id, limit=3)
            then = [f"{_label(s)}: {clip(one_line(s.text), 160)}" for s in following if s.text]
            hit = Hit("turn", step.session, project, "", _label(step), text, step.at, then)
            found.setdefault(fold(text), (terms, len(step.text) + len(step.output), hit))
        await core.give_way()
    return list(found.values())


def _label(step: Step) -> str:
    if step.kind != "tool":
        return "user" if step.spoken else "agent"
    return step.tool if step.outcome == "ok" else f"{step.tool} ({step.outcome})"


FEATURE = Feature(commands=[Command(Search, search, fresh=["turns", "lessons"])])
