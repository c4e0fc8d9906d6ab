"""When what the person said stops being told."""

import pytest

from learnctl_learning.lessons.confidence import WEEK, Record, standing
from learnctl_learning.lessons.lesson import Lesson


@pytest.mark.parametrize(
    ("said", "weeks", "why_not"), [(1, 5, ""), (1, 30, "low confidence"), (2, 30, "")]
)
def test_silence_ends_only_what_was_said_once(said, weeks, why_not):
    lesson = Lesson(id="no-stash", kind="instinct", text="Do not stash.", trigger="with git")
    record = Record(sightings=[0.0] * said, said=said)
    found = standing(lesson, record, active_weeks=range(weeks), written_at=0, now=weeks * WEEK)
    assert found.why_not == why_not
