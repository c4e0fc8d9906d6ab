import pytest

from learnctl_learning.hosts.claude_code import calls


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ("bash: pytest: command not found", "masked"),
        ("/usr/bin/python: No module named pytest", "masked"),
        ("grep: invalid option -- P\nusage: grep", "masked"),
        ("ok  app/a\nFAIL\tapp/b", "masked"),
        ("remote: hello\nfatal: Could not read from remote repository.", "masked"),
        ("12 passed in 0.3s", "ok"),
        ('src/a.go:12:\treturn errors.New("permission denied")', "ok"),
        ('+    raise OSError("No such file or directory")', "ok"),
        ("log line\n" * 100 + "fatal: long ago\n" + "log line\n" * 100, "ok"),
    ],
)
def test_an_error_that_a_pipe_hid_is_told_from_one_that_is_displayed(output, outcome):
    assert calls.success("Bash", output)[0] == outcome


def test_a_call_that_never_ran_is_no_failure_of_its_command():
    result = "<tool_use_error>Sibling tool call errored</tool_use_error>"
    assert calls.failure(result, None, attended=True)[0] == "denied"


def test_a_background_call_reads_as_one():
    arguments = {"command": "npm start", "run_in_background": True}
    assert calls.call_line("Bash", arguments, "") == "npm start &"
