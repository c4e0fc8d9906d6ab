"""`search`."""

from collections.abc import Iterator
from typing import Literal

from anyio import from_thread

from learnctl_daemon import progress
from learnctl_daemon.core import Core
from learnctl_daemon.feature import Command, Feature, reading
from learnctl_daemon.team import delivery as team
from learnctl_learning.redaction import redact
from learnctl_learning.search.query import QUERY_LIMIT, Query
from learnctl_learning.text import clip, fold, one_line
from learnctl_learning.transcripts.steps import Step
from learnctl_protocol.errors import Refusal
from learnctl_protocol.messages.search import Hit, Hits, Search
from learnctl_state.mistakes import mistakes
from learnctl_state.projects.resolver import GLOBAL, Project
from learnctl_state.search import turn_search
from learnctl_state.skills import inventory
from learnctl_state.store import Store
from learnctl_state.transcripts import turns

_CANDIDATES = 300
# What was already drawn from the turns goes before them. Skills are long, and match by chance.
_WEIGHTS = {"lesson": 1.3, "fix": 1.3, "skill": 0.9, "turn": 1.0}

Match = tuple[frozenset[str], int, Hit]
"""The terms found, and the length of the text that they were found in."""


def search(core: Core, request: Search) -> Hits:
    if len(request.text) > QUERY_LIMIT:
        raise Refusal(f"Search text is at most {QUERY_LIMIT:,} characters.", "Give a few words.")
    query = Query(request.text)
    if not query.phrase:
        raise Refusal("There is nothing to search for.", "Give a few words.")
    ids = core.scope_ids(request.scope)
    projects = [GLOBAL, *core.projects.all()] if ids is None else [core.project(request.scope)]
    found = _lessons(core.store, query, ids, max(_CANDIDATES, request.limit))
    found += ((query.match(text), len(text), hit) for text, hit in _mistakes(core, projects))
    cwd = "" if request.scope.all or request.scope.project else request.scope.cwd
    found += ((query.match(text), len(text), hit) for text, hit in _shared(core, projects, cwd))
    found += _skills(core, query, projects)
    from_thread.run(progress.report, "Searching")
    found += _turns(core.store, query, ids, max(_CANDIDATES, request.limit))
    hits = []
    for terms, length, hit in found:
        if terms:
            hit.score = round(query.score(terms, length) * _WEIGHTS[hit.kind], 3)
            hit.project_name = core.projects.get(hit.project).name
            hits.append(hit)
    hits.sort(key=lambda hit: (-hit.score, -(hit.at or 0)))
    return Hits(hits[: request.limit])


def _lessons(store: Store, query: Query, ids: list[str] | None, keep: int) -> list[Match]:
    matches = []
    for stored in turn_search.lessons_with(store, query, ids):
        lesson = stored.lesson
        searched = f"{lesson.trigger} {lesson.text} {lesson.key} {lesson.id}"
        matches.append((query.match(searched), len(searched), stored))
    matches.sort(key=lambda match: (-len(match[0]), match[1]))
    found = []
    for terms, length, (project, lesson, standing, _) in matches[:keep]:
        label = f"{lesson.kind}, {standing.why_not}" if standing.why_not else lesson.kind
        found.append((terms, length, Hit("lesson", lesson.id, project, "", label, lesson.line)))
    return found


def _mistakes(core: Core, projects: list[Project]) -> Iterator[tuple[str, Hit]]:
    for each in projects:
        for found in mistakes.listed(core.store, core.settings(each), each.id):
            if found.project != each.id or not (found.is_established or found.example.cures):
                continue
            label = "fix" if found.state == "known" else f"fix, {found.state}"
            hit = Hit("fix", found.id, each.id, "", label, found.text, found.last_seen)
            yield f"{found.text} {found.example.summary} {found.example.error}", hit


def _shared(core: Core, projects: list[Project], cwd: str) -> Iterator[tuple[str, Hit]]:
    """Only what was accepted: the agent searches too, and the rest is outside text."""
    for project in projects:
        for offer in (each for each in team.offered(core, project, cwd) if each.in_force):
            item = offer.item
            kind: Literal["fix", "lesson"] = "fix" if item.kind == "mistake" else "lesson"
            hit = Hit(kind, offer.id, project.id, "", f"shared {item.kind}", item.line)
            yield f"{item.line} {item.gist}", hit


def _skills(core: Core, query: Query, projects: list[Project]) -> list[Match]:
    found = {}
    for project in projects:
        for skill in inventory.particular(core.store, project, shared=project is projects[0]):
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


def _turns(store: Store, query: Query, ids: list[str] | None, keep: int) -> list[Match]:
    found: dict[str, Match] = {}
    for project, step, terms in turn_search.best(store, query, ids, keep):
        text = query.snippet(f"{step.text} → {step.output}" if step.output else step.text)
        following = turns.of_session(store, project, step.session, after=step.id, limit=3)
        then = [f"{_label(s)}: {clip(one_line(s.text), 160)}" for s in following if s.text]
        hit = Hit("turn", step.session, project, "", _label(step), text, step.at, then)
        found.setdefault(fold(text), (terms, len(step.text) + len(step.output), hit))
    return list(found.values())


def _label(step: Step) -> str:
    if step.kind != "tool":
        return "user" if step.spoken else "agent"
    return step.tool if step.outcome == "ok" else f"{step.tool} ({step.outcome})"


FEATURE = Feature(commands=[Command(Search, reading(search), fresh=["turns", "lessons"])])
