"""The real Claude Code with no backend: the third session is warned."""

from tests.support.mock_api import say, tool
from tests.support.sandbox import write

TOLD = "`./check.sh` has failed here (PROFILE is not set); it worked with `PROFILE=dev`"
SCRIPT = '#!/bin/sh\n[ "$PROFILE" ] || { echo "error: PROFILE is not set" >&2; exit 2; }\n'


def install(box):
    box.configure(model={"backend": "none"}, include_automated=True)
    box.run("install", "--yes", "--no-service")
    write(box.project / "check.sh", SCRIPT).chmod(0o755)


def told(box, claude, words, prompt="CHECK it"):
    """For each request of one session, whether the model had the words."""
    requests = claude.ask(prompt, "--allowedTools", "Bash")
    box.run("fixes")
    return [words in request.text for request in requests if request.tools]


def script(box, *commands):
    box.model.script("CHECK", *(say(tool("Bash", command=each)) for each in commands), say("done"))


def test_the_third_session_is_told_the_cure(box, claude):
    install(box)
    script(box, "./check.sh", "PROFILE=dev ./check.sh")
    assert told(box, claude, TOLD) == [False, False, False]
    assert told(box, claude, TOLD) == [False, False, False]
    assert told(box, claude, TOLD) == [True, True, True]
    [fix] = box.json("fixes")["fixes"]
    assert (fix["state"], fix["sessions"], fix["wasted_calls"]) == ("known", 3, 3)


def test_a_failure_behind_a_pipe_is_learned(box, claude):
    install(box)
    script(box, "nosuch 5 ls 2>&1 | tail", "ls | tail")
    words = "`nosuch` fails here (command not found); the same command worked without it"
    assert [told(box, claude, words)[0] for _ in range(3)] == [False, False, True]


def test_a_missing_file_that_a_subagent_looked_for_is_learned(box, claude):
    install(box)
    write(box.project / "lint.yaml", "a: 1\n")
    reads = (say(tool("Read", file_path=str(box.project / f"lint.{e}"))) for e in ("yml", "yaml"))
    box.model.script("LOOKUP", *reads, say("found"))
    task = tool("Agent", description="look", prompt="LOOKUP", run_in_background=False)
    box.model.script("DELEGATE", say(task), say("done"))
    words = "`lint.yml` does not exist; `lint.yaml` does"
    firsts = [told(box, claude, words, "DELEGATE it")[0] for _ in range(3)]
    assert firsts == [False, False, True]
