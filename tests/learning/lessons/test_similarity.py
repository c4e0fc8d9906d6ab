import pytest

from learnctl_learning.lessons.similarity import are_opposed


@pytest.mark.parametrize(
    ("one", "other", "opposed"),
    [
        ("use uv not pip", "use pip not uv", True),
        ("prefer tabs over spaces", "indent with spaces instead of tabs", True),
        ("always squash commits", "never squash commits", True),
        ("use uv not pip", "uv instead of pip", False),
        ("use uv", "never use pip", False),
        ("ask before push", "never push without asking", False),
        ("keep secrets out of commits", "never commit secrets", False),
        ("unit tests not e2e tests", "write unit tests not browser tests", False),
        ("never commit secrets", "commit without secrets", False),
        ("", "", False),
    ],
)
def test_only_plain_opposites_are_opposed(one, other, opposed):
    assert are_opposed(one, other) == are_opposed(other, one) == opposed
