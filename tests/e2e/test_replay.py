from bench import replay


def test_the_replay_judges_each_hint_by_what_the_session_did_next(box):
    def day(worked):
        box.session().bash("pytest", error="pytest: command not found").bash(worked)

    day("uv run pytest")
    day("uv run pytest")
    day("pytest")
    day("uv run pytest")  # the fix has retired by now, so there is no hint
    counts = replay.replay(replay.history(box.paths.transcripts), approving=False, by_source=False)
    assert counts["repeated from an earlier session"] == 3
    assert counts["repeated, with the right fix on hand"] == 1
    assert (counts["hints"], counts["hints right"], counts["hints wrong"]) == (2, 1, 1)
