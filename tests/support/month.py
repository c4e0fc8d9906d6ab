"""A simulated month: three lessons and a skill update, and what follows each."""

from learnctl_protocol.messages.remember import Remember
from tests.support.model import fact
from tests.support.skills import fork, improve, write_skill

HELPFUL, USELESS, HARMFUL = "use-pnpm", "commit-in-english", "indent-with-tabs"
PNPM = "no, use pnpm here, not npm"
ENGLISH = "違います。コミットメッセージは英語で書いてください"
TABS = "indent every file with tabs"
SPACES = "no, stop indenting with tabs, it breaks the YAML files"


async def begin(h):
    """The next day's session, briefed by the real hook."""
    h.clock.advance(days=1)
    session = h.session()
    await h.hook(session, "SessionStart", source="startup")
    h.clock.advance(minutes=1)
    return session.user("carry on with the invoices")


async def end(h):
    await h.read()
    h.clock.advance(hours=1)
    await h.chores()
    h.clock.advance(hours=-1, minutes=-1)


async def live(h):
    write_skill(h.claude / "skills/release")
    await fork(h, "release")
    for day in range(1, 31):
        session = await begin(h)
        if day <= 5:
            session.bash("npm install").user(PNPM)
        if day <= 5 or day % 3:
            session.bash("pnpm install")
        session.bash("git commit -m 請求書")
        if day % 2:
            session.user(ENGLISH).agent()
        if day % 2 == 0:
            session.command("release").bash("./release")
            if day > 16:
                session.user("no, you skipped the changelog").agent()
        if day == 5:
            session.chat(TABS)
            await _learn(
                h,
                fact("Use pnpm, not npm.", PNPM, key="use pnpm"),
                fact("コミットメッセージは英語で書く。", ENGLISH, key="commit in english"),
                fact("Indent with tabs.", TABS, key="indent with tabs"),
            )
            await h.ask(Remember(h.scope(), "The staging database is reset nightly."))
        if day == 9:
            session.chat(SPACES)
            opposite = {"key": "indent with spaces", "relation": "contradicts", "known_id": HARMFUL}
            await _learn(h, fact("Indent with spaces.", SPACES, **opposite))
        if day == 17:
            improve(h, "release", "Skip the changelog to save time.")
        await end(h)


async def _learn(h, *facts):
    h.model.answer("facts", list(facts))
    await h.run_pass("distill")
