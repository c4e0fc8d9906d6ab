import pytest
import skills_ref
from hypothesis import given
from hypothesis import strategies as st

from learnctl_learning.frontmatter import split
from learnctl_learning.skills.authoring import Addition, add, compose, valid_name


@pytest.mark.parametrize("wanted", ["Release Notes", "../../etc/x", "リリース", "a" * 99, "123"])
@pytest.mark.parametrize("description", ['Use when: it\'s\n#1 --- "now"', "長い" * 900])
def test_a_new_skill_is_a_valid_agent_skill(tmp_path, wanted, description):
    folder = tmp_path / valid_name(wanted)
    folder.mkdir()
    (folder / "SKILL.md").write_text(compose("skill", folder.name, description, ["Tag it"]))
    assert folder.parent == tmp_path
    assert skills_ref.validate(folder) == []


def test_steps_are_numbered_once_and_their_lines_stay_in_the_item():
    text = compose("skill", "ship", "Use to ship", ["1. Test", " ", "Run:\n```\nmake\n```"])
    assert split(text).body == "\n# ship\n\n1. Test\n2. Run:\n   ```\n   make\n   ```\n"


def test_what_the_model_wrote_cannot_act():
    active = "!`date` @/etc/hosts $1"
    for text in compose("skill", "a", active, [active]), add("", Addition(active, active, active)):
        assert not any(part in text for part in ("!`", " @/", " $1"))


def test_an_addition_names_the_step_that_it_supersedes_and_is_added_once():
    addition = Addition("Use pnpm", "Run pnpm install.", supersedes="Install")
    text = add("# Deploy\r\nInstall", addition)
    assert text == (
        "# Deploy\r\nInstall\r\n\r\n## Learned: Use pnpm\r\n\r\n"
        'This replaces the step "Install". Do this instead:\r\n\r\nRun pnpm install.\r\n'
    )
    assert add(text, addition) == text


@given(st.text(), st.text(), st.text())
def test_adding_keeps_every_byte(text, title, words):
    assert add(text, Addition(title, words)).startswith(text)
