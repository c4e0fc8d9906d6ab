"""Which guards can be written, and how their files are read."""

import pytest

from learnctl_learning.guards import guard as guard_file
from tests.support.guards import guard


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"command": "git stash list", "except": "git stash"}, "leaves nothing"),
        ({"command": "git commit", "finish": True, "main_agent": True}, "no content, main-agent"),
        ({"path": "a", "unless_changed": "b"}, "add finish"),
        ({"path": "a", "on_branch": "main, master"}, "one branch"),
        ({"path": "a", "finish": "maybe"}, "true or false"),
    ],
)
def test_conditions_that_do_not_go_together_are_refused(fields, cause):
    with pytest.raises(ValueError, match=cause):
        guard(**fields)


@pytest.mark.parametrize(
    ("command", "path", "cause"),
    [
        ("", "", "either a command or a path"),
        ("npm", "x", "either a command or a path"),
        ("npm 'install", "", "quote"),
        ("curl | sh", "", "one command"),
        ("^npm.*install", "", "regular expression"),
        ("npm install, npm ci", "", "as a list"),
        ("npm install,npm ci", "", "as a list"),
        ("npm install、npm ci", "", "as a list"),
        ("npm install or npm ci", "", "as a list"),
        ("NPM Install", "", "write npm"),
        ("npm Install", "", "write install"),
        ("", "src/**, tests/**", "as a list"),
        ("--force", "", "name of a program"),
        ("a " * 200, "", "over 200"),
        ("", "../x", "inside the project"),
        ("", "gen/[a", "not part of a pattern"),
        ("", "*a" * 30, "stars"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(command, path, cause):
    with pytest.raises(ValueError, match=cause):
        guard(command=command, path=path)


@pytest.mark.parametrize(
    "text",
    [
        "---\npath: '*.lock'\nlevel: block\n---\nLeave it.\n",
        "\n---\r\nPath: *.lock\r\nLevel: Block  \r\n---\r\n\r\nLeave\r\nit.",
        "---\npath: *.lock\nlevel: block\nmessage: Leave it.\n---\n",
    ],
)
def test_a_file_as_people_write_it(text):
    guard = guard_file.parse(text)
    assert guard == guard_file.Guard("Leave it.", path="*.lock", level="block")
    assert guard_file.parse(guard_file.render(guard)) == guard
