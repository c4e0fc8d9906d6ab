from learnctl_learning.signals.requests import usual_skill
from learnctl_state.signals import sightings
from learnctl_state.transcripts import turns


def steps_of(h, session):
    return turns.of_session(h.store, h.project_id, session.id)


def rows(h):
    return [
        h.db.value(f"SELECT count(*) FROM {t}")
        for t in ("signals", "trails", "successes", "failures")
    ]


async def test_a_correction_is_stored_with_its_step_and_skill_and_enriches_the_session(h):
    h.session().chat("add a flag")
    session = h.session().command("deploy").bash("make up").user("No, use staging")
    await h.read()
    [found] = sightings.corrections(h.store, h.project_id)
    assert (found.step, found.uuid) == (steps_of(h, session)[-1].id, session.uuids[-1])
    assert found.skill == "deploy"
    richness = {each.session: each.richness for each in turns.sessions_of(h.store, h.project_id)}
    assert richness[session.id] == 1


async def test_a_fix_is_found_across_a_restart(h):
    session = h.session().bash("pytest", error="pytest: command not found")
    await h.read()
    h.restart()
    session.bash("uv run pytest")
    await h.read()
    [fix] = sightings.among(h.store, h.project_id, steps_of(h, session))
    assert (fix.kind, fix.summary) == ("fix", "`pytest` failed; `uv run pytest` worked")


async def test_a_habit_is_among_the_signals_once_it_recurs(h):
    kinds = []
    for _ in range(3):
        session = h.session().command("commit").agent().user("create pr").bash("pnpm test")
        await h.read()
        kinds.append([s.kind for s in sightings.among(h.store, h.project_id, steps_of(h, session))])
    assert kinds == [[], [], ["request", "preference"]]
    [request] = sightings.recurring(h.store, h.project_id, "request")
    assert usual_skill(request) == ("commit", 3)


async def test_nothing_outlives_the_retention_of_turns(h):
    h.session().bash("a", error="a: command not found").bash("./a").user("that is wrong")
    await h.read()
    assert all(rows(h))
    h.clock.advance(days=91)
    await h.chores()
    assert rows(h) == [0, 0, 0, 0]
