"""Every pass, through a real Ollama and a tiny real model.

The model's answers are junk, which is the point: none of them may do harm.
"""

import shutil
import socket
import subprocess
import time

import pytest

from learnctl_daemon.registry import PASSES
from learnctl_state.skills.provenance import Place
from tests.support.instincts import block
from tests.support.sandbox import tree, wait_for, write
from tests.support.skills import write_skill

MODELFILE = """\
FROM {weights}
TEMPLATE "{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"
PARAMETER seed 1
PARAMETER num_thread 1
"""
SAID = ["no, run the smoke tests before you push", "from now on never use npm install, use pnpm"]


@pytest.fixture
def ollama(ollama_and_weights, tmp_path):
    """Its address and its log. The model `tiny` has Ollama's default context."""
    binary, weights = ollama_and_weights
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    env = {"HOME": str(tmp_path), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}

    def run(*args):
        return subprocess.run([binary, *args], env=env, capture_output=True).returncode == 0

    with (tmp_path / "log").open("w") as log:
        server = subprocess.Popen([binary, "serve"], env=env, stdout=log, stderr=log)
    try:
        wait_for(lambda: run("list"))
        assert run(
            "create",
            "tiny",
            "-q",
            "q8_0",
            "-f",
            write(tmp_path / "M", MODELFILE.format(weights=weights)),
        )
        yield f"http://{address}", tmp_path / "log"
    finally:
        server.terminate()
        server.wait()
        shutil.rmtree(tmp_path / ".ollama")


def test_junk_from_a_real_model_teaches_nothing_and_harms_nothing(box, ollama):
    url, log = ollama
    write(box.project / "CLAUDE.md", "# Notes\n\n- Run the tests.\n- Always run the tests.\n")
    write_skill(box.claude / "skills/ship")
    for words in SAID * 2:
        session = box.session().command("ship").bash("make build", error="No rule to make target")
        session.bash("make dist").bash("npm install").agent("Pushed.").chat(words, "thanks")
    box.configure(passes={"tidy": True}, autonomy="full")
    server = ("--backend", "openai", "--base-url", url, "--model", "tiny")
    box.run("install", "--yes", "--no-service", *server)
    twins = block("a", action="Use pnpm, never npm.") + block("b", action="Use pnpm, not npm.")
    box.run("import", write(box.root / "twins.md", twins), "--force")
    for name in ("release-one", "release-two"):
        place = Place(box.paths.library / "global", name)
        write_skill(place.path)
        write(place.record, {"learned_at": time.time()})
    box.run("remember", "Never use npm install.")
    mine = tree(box.project), tree(box.claude / "skills/ship")

    def run(name, *scope):
        ran = box.json("run-now", name, "--force", *scope, code=None, timeout=1800)["runs"]
        return [each for each in ran if each["tokens"]]

    names = [each.name for leader in PASSES for each in (*leader.parts, leader)]
    runs = [each for name in names if name != "trial" for each in run(name, "--all")]
    print(
        *((each["pass"], each["reason"], each["tokens"], each["report"]) for each in runs), sep="\n"
    )
    assert {each["pass"] for each in runs} == set(names) - {"trial"}
    assert {each["reason"] for each in runs} <= {None, "invalid_reply", "too_long"}
    assert (sum(each["usd"] for each in runs), "truncating input" in log.read_text()) == (0, False)

    assert (tree(box.project), tree(box.claude / "skills/ship")) == mine
    typed = "\n".join([*SAID, "thanks", "/ship", "Never use npm install."]).lower()
    for lesson in box.json("lessons")["lessons"]:
        quotes = box.json("why", lesson["id"])["evidence"]
        if lesson["delivered"] and lesson["id"] not in ("a", "b"):
            assert any(each["quote"].lower() in typed for each in quotes)

    def complaints():
        return " ".join(each["message"] for each in box.json("status")["problems"])

    for number in range(12):
        if "keep being dropped" in complaints():
            break
        box.session().chat(f"now do task number {number}")
        run("observe")
    assert "keep being dropped" in complaints()
