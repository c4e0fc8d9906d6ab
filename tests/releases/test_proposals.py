"""Each shape of suggestion that format 1 stored becomes the intent that does the same."""

import json
import sqlite3
from contextlib import closing

import pytest

from learnctl_learning.skills.authoring import Addition
from learnctl_protocol.paths import Paths
from learnctl_state.database import SCHEMA
from learnctl_state.drafts.intents import PromoteDraft
from learnctl_state.history import operations
from learnctl_state.lessons.instruction_intents import EditInstructions, PlaceNote
from learnctl_state.lessons.intents import RewordLesson, UseLesson
from learnctl_state.opening import open_store
from learnctl_state.proposals import proposals
from learnctl_state.proposals.intent import Prepared
from learnctl_state.skills.intents import ImproveSkill

ADDITION = {"title": "T", "text": 'Say "hi".', "supersedes": ""}
IMPROVEMENT = {"reach": "global", "addition": ADDITION, "description": ""}
SHAPES = [
    ({"draft": "d-123456", "to": "rule"}, PromoteDraft("d-123456", "rule")),
    ({"kind": "lesson", "lesson": "uv"}, UseLesson("uv")),
    ({"kind": "lesson", "lesson": "uv", "to": "rule"}, UseLesson("uv", "rule")),
    ({"lesson": "uv", "to": "claude-md"}, UseLesson("uv", "claude-md")),
    (
        {"kind": "lesson", "lesson": "uv", "title": "Replace pip with: Use uv with: care"},
        UseLesson("uv", replaces="pip"),
    ),
    ({"kind": "lesson", "lesson": "uv", "title": "Update fact: Use uv."}, RewordLesson("uv")),
    ({"text": '["日本語"]', "section": "S"}, EditInstructions("/p/a.md", '["日本語"]', "", "S")),
    ({"replaces": "old"}, EditInstructions("/p/a.md", "", "old")),
    ({"text": "New.", "to": "rule"}, PlaceNote("New.", "rule")),
    (
        {"skill": "ship", "improvement": IMPROVEMENT},
        ImproveSkill("ship", "global", Addition(**ADDITION), ""),
    ),
    ({"skill": "ship"}, Prepared("ship")),
    ({"lesson": "edited-by-hand"}, Prepared()),
]


def store_as_format_1(root, suggestions, state="waiting", *statements):
    paths = Paths.within(root / "l", root / "claude")
    usual = {"kind": "judgement", "actor": "a", "project": "p", "target": "/p/a.md"}
    usual |= {"title": "The title", "fingerprint": "mark"}
    paths.data.mkdir()
    with closing(sqlite3.connect(paths.database)) as db, db:
        for script in sorted((SCHEMA / "1").glob("*.sql")):
            db.executescript(script.read_text())
        db.execute("PRAGMA user_version = 1")
        row = (state, json.dumps([usual | each for each in suggestions]))
        item = suggestions[-1].get("draft", "")
        db.execute("INSERT INTO proposals VALUES (1, 1, 'p', 't', ?, ?, ?, 0)", (*row, item))
        for sql in statements:
            db.execute(sql)
    return open_store(paths, lambda: 2.0)


@pytest.mark.parametrize(("fields", "intent"), SHAPES)
def test_a_suggestion_keeps_its_meaning(root, fields, intent):
    store = store_as_format_1(root, [{"text": "First."}, fields])
    (proposal,) = proposals.waiting(store)
    first = EditInstructions("/p/a.md", "First.")
    assert [each.intent for each in proposal.suggestions] == [first, intent]
    if "draft" in fields:
        assert proposals.last_about(store, proposal.latest.item) == proposal


def test_a_rejection_is_known_by_what_it_ruled_out(root):
    operation = (
        "INSERT INTO operations VALUES"
        " (1, 1, 'user', 'p', 'Reject The title', '[]', '[]', '[]', 1, NULL, NULL)"
    )
    store = store_as_format_1(root, [{"draft": "d-123456", "to": "rule"}], "rejected", operation)
    assert operations.get(store, 1).rules_out == ["mark"]
