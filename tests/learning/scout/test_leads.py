import pytest

from learnctl_learning.scout import leads
from learnctl_learning.scout.catalogue import Catalogue, Entry
from learnctl_learning.signals.signal import sighting
from learnctl_learning.steps.steps import Step

SKILLS = Catalogue([Entry("acme:ship", "skill", "", frozenset({"ship"}))])


def pointed(words, *, corrects=False, kind="prompt", skill=""):
    """The skill of each lead, which is "" for a procedure that has none."""
    step = Step("u", "s", 0, kind, words, skill=skill, id=1)
    found = [sighting("correction", step, "", "")] if corrects else []
    return [lead.skill for lead in leads.in_turns([step], found, SKILLS)]


@pytest.mark.parametrize(
    "words",
    [
        "turn this into a skill",
        "Please save these steps as a reusable skill.",
        "今の手順をスキルにして",
        "この手順を覚えておいて",
        "把这个做成一个技能",
        "Always run the migrations before you start the server",
        "今後はテストを通してからコミットして",
        "From now on:\n1. bump\n2. notes\n3. announce",
    ],
)
def test_a_procedure_that_the_person_gives_is_a_lead(words):
    assert pointed(words) == [""]


@pytest.mark.parametrize(
    ("words", "corrects"),
    [
        ("run the tests first", False),
        ("always use pnpm", False),
        ("no, the first button is the blue one", True),
        ("違う、先に見出しを置いて", True),
        ("no, it is in src/ship and /ship/main.py", True),
        ("that takes skill", True),
    ],
)
def test_other_rules_and_corrections_are_not(words, corrects):
    assert pointed(words, corrects=corrects) == []


@pytest.mark.parametrize(
    "words", ["no, /ship must tag too", "the `ship` skill is wrong", "違う、ｓｈｉｐスキルを使って"]
)
def test_a_correction_that_names_a_skill_points_at_it(words):
    assert pointed(words, corrects=True) == ["acme:ship"]


def test_only_a_correction_or_a_rule_points_at_the_skill_that_ran():
    assert pointed("wrong remote", corrects=True, skill="ship") == ["acme:ship"]
    assert pointed("毎回タグも付けて", skill="ship") == ["acme:ship"]
    assert pointed("thanks", skill="ship") == []
    assert pointed("wrong remote", corrects=True, skill="bundled") == []
    assert pointed("/ship still broken", corrects=True, kind="command", skill="ship") == []


@pytest.mark.parametrize(("sessions", "found"), [("aa", 1), ("ab", 0)])
def test_two_fixes_in_one_session_are_a_lead(sessions, found):
    steps = [Step("u", s, 0, "tool", "make", id=i) for i, s in enumerate(sessions)]
    fixes = [sighting("fix", step, "", "") for step in steps]
    assert len(leads.in_turns(steps, fixes, SKILLS)) == found
