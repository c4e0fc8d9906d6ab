"""A correction in one real Claude Code session is known in the next."""

from tests.support.mock_api import say
from tests.support.model import fact

FACT = "Use pnpm in this project, not npm."


def test_a_fact_reaches_the_next_session_in_its_project_and_worktree_only(box, claude):
    box.run("install", "--yes", "--no-service")
    box.run("stop")
    box.paths.stopped.unlink()  # as after a reboot: the first hook has to start the daemon
    exchanges = {
        "install the deps": "Ran npm.",
        "use pnpm here, not npm": "Noted.",
        "thanks": "Bye.",
    }
    with claude.terminal("--permission-mode", "manual") as terminal:
        terminal.wait("manual mode on")
        for prompt, reply in exchanges.items():
            box.model.script(prompt, say(reply))
            terminal.submit(prompt)
            terminal.wait(reply)
        terminal.submit("/exit")
    assert box.json("status")["running"]

    box.model.answer("facts", [fact(FACT, "use pnpm here, not npm", key="use pnpm")])
    assert box.json("run-now", "distill")["runs"][0]["outcome"] == "done"

    def first_request(cwd):
        return next(request for request in claude.ask("hello", cwd=cwd) if request.tools).text

    assert FACT in first_request(box.project)
    assert FACT in first_request(box.worktree())
    assert FACT not in first_request(box.repository("other"))
    assert box.git("status", "--short") == ""
    assert not (box.claude / "settings.json").exists()
