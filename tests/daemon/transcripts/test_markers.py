import os

from tests.support.sandbox import write


async def test_the_mark_of_a_skipped_session_goes_some_time_after_its_transcript(h):
    kept = h.session().chat("secret")
    for name, age in ((kept.id, 100), ("gone", 100), ("recent", 1)):
        os.utime(write(h.paths.skipped / name, ""), (h.clock() - age * 86_400,) * 2)
    await h.chores()
    assert {path.name for path in h.paths.skipped.iterdir()} == {kept.id, "recent"}
