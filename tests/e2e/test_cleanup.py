"""The clean-ups through the real command line and daemon, and the memory lock."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from learnctl_state.locks import try_lock
from tests.support.cleanup import merge, script
from tests.support.model import fact
from tests.support.sandbox import is_locked, wait_for, write

RULES = "- Run the tests.\n- run the tests\n"


def test_tidy_previews_applies_and_is_undone(box):
    box.configure(passes={"tidy": True})
    main = write(box.project / "CLAUDE.md", RULES)
    script(box.model, merge("Run the tests.", "run the tests"))
    assert "-- run the tests" in box.run("run-now", "tidy", "--dry-run").stdout
    assert main.read_text() == RULES
    assert box.run("run-now", "tidy").stdout.splitlines()[1:] == [
        "  Used the model's answer from the dry run, at no cost.",
        '  Merge "run the tests" into "Run the tests." in CLAUDE.md',
        "  CLAUDE.md: 33 → 17 characters",
        "  `learnctl undo 1` takes this back.",
    ]
    box.run("undo")
    assert main.read_text() == RULES


@pytest.mark.parametrize("holder", ["tidy", "consolidate"])
def test_distill_waits_for_a_lock_holder_and_then_catches_up(box, holder):
    box.configure(passes={"tidy": True})
    write(box.project / "CLAUDE.md", RULES)
    for text in ("Run the tests.", "Be brief."):
        box.run("remember", text)
    box.model.answer("facts", [fact("Use pnpm here.", "use pnpm here")])
    during, distilling = [], []

    def meanwhile():
        box.session().chat("install the deps", "no, use pnpm here")
        distilling.append(pool.submit(box.json, "run-now", "distill"))
        wait_for(lambda: box.json("status")["transcripts"]["files"])
        time.sleep(1)
        during.append((is_locked(box.paths.memory_lock), len(box.model.calls("facts"))))

    script(box.model, meanwhile=meanwhile)
    with ThreadPoolExecutor() as pool:
        assert box.json("run-now", holder)["runs"][0]["outcome"] == "done"
    assert during == [(True, 0)]
    assert distilling[0].result()["runs"][0]["outcome"] == "done"
    assert "Use pnpm here." in box.run("lessons").stdout


@pytest.mark.parametrize("name", ["tidy", "consolidate", "distill"])
async def test_each_backs_off_while_another_process_holds_the_lock(h, name):
    h.configure(passes={"tidy": True})
    with try_lock(h.paths.memory_lock):
        assert (await h.run_pass(name, force=True)).reason == "locked"
    assert (await h.run_pass(name)).reason == "nothing_new"
