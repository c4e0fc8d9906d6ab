"""With no backend and the real Claude Code, a fix reaches the agent when its failure comes back."""

from tests.support.mock_api import say, tool
from tests.support.sandbox import write

OBSERVATION = "`./check.sh` failed; `PROFILE=dev ./check.sh` worked"
SCRIPT = '#!/bin/sh\n[ "$PROFILE" ] || { echo "error: PROFILE is not set" >&2; exit 2; }\n'


def test_the_fix_is_in_the_very_next_request_and_later_in_the_briefing(box, claude):
    box.configure(model={"backend": "none"}, include_automated=True)
    box.run("install", "--yes", "--no-service")
    box.run("start")
    write(box.project / "check.sh", SCRIPT).chmod(0o755)
    commands = ("./check.sh", "PROFILE=dev ./check.sh")
    box.model.script("CHECK", *(say(tool("Bash", command=each)) for each in commands), say("done"))

    def session():
        requests = claude.ask("CHECK it", "--allowedTools", "Bash")
        return [OBSERVATION in request.text for request in requests if request.tools]

    assert session() == [False, False, False]
    assert session() == [False, True, True]
    assert session() == [False, True, True]
    assert session()[0]
    [fix] = box.json("fixes")["fixes"]
    assert (fix["state"], fix["sessions"]) == ("known", 4)
