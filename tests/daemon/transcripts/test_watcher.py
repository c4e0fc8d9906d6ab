import errno

import anyio

from learnctl_daemon import watching


async def test_with_no_watches_left_transcripts_are_found_by_looking(h, monkeypatch):
    def exhausted(*roots, **options):
        raise OSError(errno.ENOSPC, "OS file watch limit reached")

    monkeypatch.setattr(watching, "awatch", exhausted)
    monkeypatch.setattr(watching, "POLL_SECONDS", 1)
    with anyio.fail_after(30):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(h.watch_transcripts)
            while "watch.unavailable" not in [entry["event"] for entry in h.log()]:
                await anyio.sleep(0.01)
            await anyio.sleep(0.1)
            h.session().user("written later")
            while not (steps := h.steps()):
                await anyio.sleep(0.05)
            tasks.cancel_scope.cancel()
    assert [step.text for step in steps] == ["written later"]
