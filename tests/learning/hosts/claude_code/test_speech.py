import pytest

from learnctl_learning.hosts.claude_code.speech import speech


@pytest.mark.parametrize(
    "text",
    [
        "<system_instruction>\nYou work in a workspace.\n</system_instruction>\n\nfix the test",
        "<system>Be brief.</system><editor-state a='1'>x</editor-state> fix the test",
        "fix the test\n<attached_files>\na.py\n</attached_files>",
    ],
)
def test_what_a_front_end_puts_around_a_message_is_not_the_persons(text):
    assert speech(text).words == "fix the test"


def test_markup_that_the_person_typed_stays():
    for text in ("<div>x</div> is off centre", "why does <my-tag>x</my-tag> not show?"):
        assert speech(text).words == text


async def test_asking_to_talk_a_question_over_is_no_correction(h):
    result = (
        "The user doesn't want to proceed with this tool use. The tool use was rejected. To tell"
        " you how to proceed, the user said:\nThe user wants to clarify these questions."
    )
    h.session().user("plan it").tool("AskUserQuestion", {"questions": []}, result, failed=True)
    await h.read()
    assert [step.text for step in h.steps()] == ["plan it"]
