from learnctl_learning.skills import overlay

BASE = "---\nname: a\n---\n# Ship\n\n## Steps\n1. Test\n2. Push"


def differences(text, *changed):
    return overlay.differences(BASE, text, changed, "/fork")


def test_saving_the_file_another_way_is_no_difference():
    assert differences("\ufeff" + BASE.replace("\n", " \r\n") + "\r\n") == []


def test_what_was_appended_is_given_as_it_stands():
    assert differences(BASE + "\n\nRun ${CLAUDE_SKILL_DIR}/a\n") == ["Run /fork/a"]


def test_an_edit_in_the_middle_says_where_it_belongs():
    assert differences(BASE.replace("2. Push", "Lint too\n2. Push")) == [
        'Under "Steps", after "1. Test":\nLint too'
    ]
    assert differences(BASE.replace("1. Test", "Pull\n1. Test")) == ['Under "Steps":\nPull']
    assert differences(BASE.replace("1. Test", "1. Lint")) == [
        'Under "Steps", disregard:\n> 1. Test\n\nIn its place:\n1. Lint'
    ]


def test_other_files_are_pointed_to():
    assert differences(BASE, "notes")[0].endswith("\n- /fork/notes")


def test_the_cap_counts_as_claude_code_does():
    assert overlay.fits("😀" * 5000)
    assert not overlay.fits("😀" * 5000 + ".")
