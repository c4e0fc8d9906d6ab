import pytest

from learnctl_learning.trials.verdict import judge

FIXED, HOLDS, BROKEN = ((0, 3), (3, 3)), ((3, 3), (3, 3)), ((3, 3), (0, 3))


@pytest.mark.parametrize(
    ("cases", "verdict"),
    [
        ([FIXED, HOLDS], "better"),
        ([((1, 5), (5, 5))], "better"),
        ([((0, 3), (2, 3))] * 2, "better"),
        ([BROKEN], "worse"),
        ([FIXED, FIXED, BROKEN], "worse"),
        ([HOLDS, ((0, 3), (0, 3))], "same"),
        ([((0, 1), (1, 1))], "inconclusive"),
        ([((0, 2), (2, 2))], "inconclusive"),
        ([((2, 2), (2, 2))], "inconclusive"),
        ([((1, 3), (3, 3))], "inconclusive"),
        ([((1, 3), (1, 3))], "inconclusive"),
        ([FIXED, FIXED, ((3, 3), (2, 3))], "inconclusive"),
        ([FIXED, ((3, 3), (0, 0))], "inconclusive"),
        ([((3, 3), (0, 0))], "inconclusive"),
    ],
)
def test_the_verdict_claims_no_more_than_the_counts_show(cases, verdict):
    assert judge(cases) == verdict
