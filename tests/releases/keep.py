"""Keep what this release stores and offers, for later ones to be tested against.

    .venv/bin/python -m tests.releases.keep

It writes `tests/fixtures/releases/<version>/`. A released version's folder never changes.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from learnctl_client import __version__
from tests.releases.interface import interface
from tests.support import scout
from tests.support.instincts import instinct
from tests.support.model import Model, fact
from tests.support.review import leave_draft
from tests.support.sandbox import ROOT, Sandbox, write
from tests.support.skills import append, write_skill

RELEASES = ROOT / "tests/fixtures/releases"
REMOTE = "https://example.com/acme/app.git"
PNPM, SMALL = "違う、pnpm を使って", "always keep commits small"
KEPT = ("library", "learnctl.db", "ruled-out.txt")
VIEWS = ("review list", "lessons --archived", "instincts", "fixes", "history", "why use-pnpm")


def use(box):
    """Some of everything that a store can hold."""
    box.git("remote", "add", "origin", REMOTE)
    write_skill(box.claude / "skills/ship")
    for _ in range(3):
        session = box.session().user("run the tests")
        session.bash("pytest", error="pytest: command not found").bash("uv run pytest").agent()
    box.session().chat("依存を入れて", PNPM, SMALL, scout.DICTATION)
    scout.corrected(box)
    box.model.answer("facts", [fact("pnpm を使う。", PNPM, key="use pnpm")])
    box.model.answer("instincts", [instinct("when committing", "Keep it small.", SMALL)])
    scout.answer(box.model, scout.update(), scout.creation())
    box.run("run-now", "observe")
    box.run("run-now", "distill")
    box.run("review", "approve", "1")
    append(box.paths.library / "global/skills/ship/SKILL.md", "\nTag the release.\n")
    box.run("forget", box.json("remember", "Deploy on Fridays.")["id"], "--force")
    leave_draft(box.project)
    box.run("remember", "--global", "Answer in Japanese.")


def keep(box, target):
    use(box)
    write(target / "views.json", {view: box.json(*view.split()) for view in VIEWS})
    box.run("stop")
    with closing(sqlite3.connect(box.paths.database)) as db:
        db.execute("VACUUM")
    shutil.copytree(
        box.paths.data,
        target / "store",
        ignore=lambda at, names: [n for n in names if Path(at) == box.paths.data and n not in KEPT],
    )
    write(target / "interface.json", json.dumps(interface(), indent=0) + "\n")


if __name__ == "__main__":
    shutil.rmtree(RELEASES / __version__, ignore_errors=True)
    with (
        tempfile.TemporaryDirectory(prefix="lc-", dir="/tmp") as root,
        closing(Model()) as model,
        closing(Sandbox(Path(root), model)) as sandbox,
    ):
        keep(sandbox, RELEASES / __version__)
