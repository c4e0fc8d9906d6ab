import pytest

from learnctl_learning.outcomes import verdicts
from learnctl_learning.outcomes.verdicts import Recurrence


@pytest.mark.parametrize(
    ("before", "after", "lesson", "skill"),
    [
        ((4, 4), (0, 4), "too_early", "too_early"),
        ((3, 4), (0, 5), "helps", "helps"),
        ((1, 1), (0, 30), "unclear", "unclear"),  # once is no rate
        ((2, 20), (0, 5), "unclear", "unclear"),  # five clean sessions were likely anyway
        ((3, 4), (4, 6), "recurs", "unclear"),
        ((0, 6), (4, 5), "recurs", "worse"),
        ((0, 1), (3, 5), "recurs", "unclear"),
        ((0, 0), (3, 30), "unclear", "unclear"),
    ],
)
def test_verdicts(before, after, lesson, skill):
    tallies = Recurrence(*before), Recurrence(*after)
    assert (verdicts.of_lesson(*tallies), verdicts.of_skill(*tallies)) == (lesson, skill)


def test_old_sessions_drop_out_of_the_count():
    assert verdicts.recurrence([True] * 10 + [False] * 29) == (1, 30)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("No, don't use floats for money", "I told you, never floats for money!", True),
        ("違います。日付は ISO 形式にして", "前にも言いましたが、日付は ISO 形式です", True),
        ("no, that's wrong", "no, that's wrong", False),
        ("no, don't use floats", "no, don't use tabs", False),
        ("https://example.com/acme/app/1 is slow", "https://example.com/acme/app/2 fails", False),
        ("no, /home/dev/app/src/tax.py is slow", "no, /home/dev/app/src/due.py fails", False),
        ("違う、それを使って", "違う、あれを使って", False),
    ],
)
def test_corrections_are_the_same_by_their_subject_not_their_objection(one, other, same):
    assert verdicts.same_subject(verdicts.subject(one), verdicts.subject(other)) == same


@pytest.mark.parametrize(
    ("text", "programs"),
    [
        ("Use pnpm here.", {"npm", "pnpm"}),
        ("テストはpytestで実行する", {"pytest"}),
        ("Always make small commits.", set()),
        ("Build with `make dist`.", {"make"}),
    ],
)
def test_a_lesson_names_programs_and_their_alternatives(text, programs):
    assert verdicts.programs_named(text, ["npm", "pnpm", "make", "pytest"]) == programs
