import msgspec
from hypothesis import given
from hypothesis import strategies as st

from learnctl_learning.signals.detector import Trail, detect
from learnctl_learning.signals.requests import usual_skill
from learnctl_learning.signals.signal import grouped
from tests.learning.signals.sessions import edit, failed, ok, reported, seen, session, step


def test_a_correction_carries_what_the_agent_had_just_done_and_the_skill():
    steps = ok("pip install rich"), step("prompt", "No, use uv", skill="setup")
    [found] = seen("correction", *steps)
    assert (found.uuid, found.summary) == (steps[1].uuid, "No, use uv")
    assert (found.context, found.skill) == ("Bash: pip install rich", "setup")


def test_a_correction_said_again_is_one_signal_and_its_opposite_is_another():
    wordings = ["No, use uv, not pip", "I said use uv, not pip!", "No, use pip, not uv"]
    assert reported("correction", *[[edit(), step("prompt", words)] for words in wordings]) == [
        ("I said use uv, not pip!", 2),
        ("No, use pip, not uv", 1),
    ]


def test_nothing_is_a_correction_before_the_agent_has_acted():
    assert seen("correction", step("prompt", "That's wrong, the build still fails")) == []


def test_how_a_message_arrives_can_make_it_a_correction():
    words = "put it in the docs folder"
    assert not seen("correction", edit(), step("prompt", words))
    assert seen("correction", edit(), step("interrupt"), step("prompt", words))
    assert seen("correction", failed("rm a", "", "rejected"), step("feedback", words))
    assert seen("correction", edit(), step("prompt", "rename it to docs", edited=True))
    assert not seen("correction", edit(), step("interrupt"), step("prompt", "continue"))


def test_the_agent_owning_up_shows_a_correction():
    words = step("prompt", "設定は config.toml にあります")
    [found] = seen("correction", edit(), words, ok("ls"), step("prose", "失礼しました。"))
    assert found.uuid == words.uuid


def test_a_workflow_is_reported_once_and_whole_from_its_third_session():
    def release():
        return [ok("make build && ls"), ok("git status"), ok("make test"), ok("./sign a; make up")]

    assert reported("workflow", release(), release()) == []
    assert reported("workflow", release(), release(), release()) == [
        ("make build → make test → sign → make up", 3)
    ]


def test_plain_use_of_git_is_no_workflow():
    days = [[ok("git pull && git add . && git commit -m x && git push")] for _ in range(3)]
    assert reported("workflow", *days) == []


def test_a_preference_is_consistent_and_not_the_default():
    def days(*commands):
        return [[ok(command)] for command in commands]

    assert reported("preference", *days("pnpm i", "pnpm test", "cd a && pnpm up")) == [
        ("`pnpm`, not `npm`", 3)
    ]
    assert reported("preference", *days(*["uv pip install a"] * 3)) == [("`uv`, not `pip`", 3)]
    assert reported("preference", *days(*["pnpm i"] * 3, "npm i", "yarn")) == []
    assert reported("preference", *days(*["npm i"] * 3)) == []


def test_a_chore_is_one_request_in_any_language_with_the_skill_before_it():
    wordings = ["create pr", "Please open a pull request", "PRを作成してください", "帮我开个 PR"]
    days = [[step("prompt", words, skill="commit")] for words in wordings]
    assert reported("request", *days) == [("Open a pull request", 4)]
    [group] = grouped(seen("request", *[day[0] for day in days]))
    assert usual_skill(group) == ("commit", 4)


def test_any_other_request_is_known_by_its_words():
    wordings = ["Write release notes for 1.2", "please write the release notes for 1.3"] * 2
    [(_, sessions)] = reported("request", *[[step("prompt", words)] for words in wordings])
    assert sessions == 4


def test_assent_is_no_request():
    for words in ("yes, go ahead", "はい。お願いします", "好的，继续", "A", "looks good, thanks"):
        assert seen("request", step("prompt", words)) == []


texts = st.lists(
    st.sampled_from(
        [*" \n\"'\\|&;()<>`$#/=-", "<<E", "git ", "uv run ", "pytest", "make a", "no, ", "違う"]
    )
    | st.text(max_size=3),
    max_size=10,
).map("".join)
errors = st.sampled_from(["pytest: command not found", "unknown option -x", "error: x"]) | texts
commands = st.sampled_from(["pytest", "uv run pytest", "make a; make b", "make c"]) | texts
steps = st.one_of(
    st.builds(ok, commands, unguarded=st.booleans()),
    st.builds(failed, commands, errors),
    st.builds(step, st.sampled_from(["prompt", "feedback", "prose", "interrupt"]), texts),
    st.builds(step, st.just("prose"), st.just("You're right")),
    st.builds(edit),
)


@given(st.lists(steps, max_size=12))
def test_any_steps_give_the_same_signals_wherever_reading_stops(some):
    whole = detect(Trail(), session(*some))
    signals, stored = [], b"{}"
    for each in some:
        trail = msgspec.json.decode(stored, type=Trail)
        signals += detect(trail, [each])
        stored = msgspec.json.encode(trail)
    assert signals == whole
