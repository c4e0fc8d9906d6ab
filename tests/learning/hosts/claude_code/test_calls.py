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
    assert calls.success("Bash", "just test | tail", output)[0] == outcome


@pytest.mark.parametrize(
    ("line", "output", "outcome"),
    [
        ("hub get a | jq .", "null\nhub: Not Found (HTTP 404)", "masked"),
        ("yarn t | tail", "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'a'", "masked"),
        ("pnpm v | tail", '\u2009ERR_PNPM_EXEC_FAIL\u2009 Command "v" not found', "masked"),
        ("rake | tail", "a.rb:1:in `x': wrong Ruby (Bundler::RubyVersionMismatch)", "masked"),
        ("./gradlew a | tail", "Unable to locate a Java Runtime.", "masked"),
        ("jest | tail", "Tests: 0 failed, 3 passed\nFound 0 errors", "ok"),
        ("cat a | head", "cat: a: Is a directory", "masked"),
        ("cat build.log | head", "fatal: it broke\nsh: x: yesterday", "ok"),
        ("git log --oneline | head", "a1b2c3d Fix the unknown option error", "ok"),
        ("tool --help | head", "Usage: tool\nAn unknown option is an error", "ok"),
    ],
)
def test_whether_an_error_is_displayed_depends_on_the_command(line, output, outcome):
    assert calls.success("Bash", line, output)[0] == outcome


def test_the_telling_line_of_a_long_error_is_kept():
    noise = "compiling something\n" * 100
    assert "No module named 'a'" in calls.error_text(f"{noise}No module named 'a'\n{noise}")


def test_a_search_shows_its_path():
    assert calls.call_line("Grep", {"pattern": "x", "path": "/app/src"}, "/app") == "x in src"


def test_a_tool_keeps_only_plain_options_and_no_secret():
    given = {"id": "A-1", "limit": 5, "body": "long text", "password": "hunter2hunter2"}
    options = calls.call_of("mcp__a__b", given, "").options
    assert options == {"id": "A-1", "limit": "5", "body": "…", "password": "…"}


def test_a_call_that_never_ran_is_no_failure_of_its_command():
    result = "<tool_use_error>Sibling tool call errored</tool_use_error>"
    assert calls.failure(result, None, attended=True)[0] == "denied"


def test_a_background_call_reads_as_one():
    arguments = {"command": "npm start", "run_in_background": True}
    assert calls.call_line("Bash", arguments, "") == "npm start &"
