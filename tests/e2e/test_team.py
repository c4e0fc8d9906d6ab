"""Two homes and one bare repository, with the real Claude Code."""

from contextlib import closing

from tests.support.claude import Claude
from tests.support.mock_api import say, tool
from tests.support.sandbox import Sandbox, write

TOLD = "`lint.yml` does not exist; `lint.yaml` does"


def first_request(claude, prompt, cwd):
    return next(request for request in claude.ask(prompt, cwd=cwd) if request.tools).text


def test_what_one_agent_learned_reaches_a_teammate_once_accepted(box, claude, claude_binary):
    origin = box.root / "team.git"
    write(box.project / "lint.yaml", "a: 1\n")
    box.git("add", "-A")
    box.git("commit", "-m", "Lint")
    box.git("clone", "--bare", str(box.project), str(origin))
    box.configure(model={"backend": "none"}, include_automated=True)
    box.run("install", "--yes", "--no-service")
    reads = (say(tool("Read", file_path=str(box.project / f"lint.{e}"))) for e in ("yml", "yaml"))
    box.model.script("LOOK", *reads, say("found"))
    (box.root / "b").mkdir()
    with closing(Sandbox(box.root / "b", box.model)) as other:
        clone, theirs = other.root / "clone", Claude(claude_binary, other)
        other.git("clone", str(origin), str(clone))
        other.configure(model={"backend": "none"})
        other.run("install", "--yes", "--no-service")
        for _ in range(2):
            claude.ask("LOOK at the config")
        [mistake] = box.json("share")["candidates"]
        box.run("share", mistake["id"])
        box.git("add", "-A")
        box.git("commit", "-m", "Share a mistake")
        box.git("push", str(origin), "main")
        other.git("pull", cwd=clone)
        assert TOLD not in first_request(theirs, "hello", clone)
        assert TOLD in other.json("review", "list", cwd=clone)["proposals"][0]["title"]
        assert TOLD in other.run("share", "--accept", cwd=clone).stdout
        assert TOLD in first_request(theirs, "hello", clone)
        assert other.json("review", "list", cwd=clone)["proposals"] == []


def test_check_needs_no_daemon_and_names_the_file_and_line(box):
    write(box.project / ".learnctl/README.md", "What we share.\n")
    write(box.project / ".learnctl/a.md", "---\nkind: fact\n---\nFine.\n")
    assert box.run("share", "--check").stdout == "1 sound item, 0 problems.\n"
    write(box.project / ".learnctl/b.md", "---\nkind: fact\n---\n=======\n")
    assert ".learnctl/b.md:4: it has merge markers" in box.run("share", "--check", code=1).stdout
    assert not box.daemon_is_running()
