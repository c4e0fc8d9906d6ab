"""All of the corpus and the captures, read and distilled by the real daemon."""

import json
import re
import shutil
import tarfile
from itertools import cycle

from learnctl_learning.text import one_line
from tests.support.model import prompt_of
from tests.support.sandbox import ROOT, write

INJECTED = (
    *("<command-", "<local-command", "<bash-", "<task-notification", "<ide_", "<system-reminder"),
    *("[Request interrupted", "Implement the following plan", "Operation stopped by hook"),
    *("This session is being continued", "Caveat: The messages", "Base directory for this skill"),
)


def install_skills(box, corpus):
    """The corpus's skills, and their texts again under each name that its sessions invoke."""
    mains = sorted((corpus / "skills").rglob("SKILL.md"))
    names = {main.parent.name for main in mains}
    for path in (corpus / "transcripts").rglob("*.jsonl"):
        names.update(re.findall(r'(?:<command-name>/|"skill": ?")([\w:-]+)', path.read_text()))
    for name, main in zip(sorted(names), cycle(mains)):
        write(box.claude / "skills" / name / "SKILL.md", main.read_bytes())


def test_the_corpus_is_distilled_to_the_end_in_a_fortieth_of_its_bytes(box, corpus):
    for source in (corpus / "transcripts").iterdir():
        shutil.copytree(source, box.transcripts / source.name, copy_function=shutil.copyfile)
    (box.transcripts / "captures").mkdir()
    for capture in (ROOT / "tests/fixtures/captures").glob("*.transcript.jsonl"):
        shutil.copyfile(capture, box.transcripts / "captures" / capture.name)
    install_skills(box, corpus)
    box.configure(backfill_days=36_500)
    reasons = {None}
    while reasons != {"nothing_new"}:
        runs = box.json("run-now", "distill", "--all", "--force")["runs"]
        reasons = {run["reason"] for run in runs}
        assert reasons <= {None, "nothing_new", "too_few_turns"}
    status = box.json("status")
    assert (status["transcripts"]["unread_bytes"], status["errors"]) == (0, {})

    lines = [line for c in box.model.calls("facts") for line in prompt_of(c.body).split("\n")]
    words = [line.partition(": ")[2] for line in lines if line.startswith("USER")]
    assert not [each for each in words if each.startswith(INJECTED) or each == "Warmup"]
    typed = [
        json.loads(line)["text"] for line in (corpus / "turns.jsonl").read_bytes().splitlines()
    ]
    spoken = "\n".join(words)
    missing = [text for text in typed if one_line(text)[:40] not in spoken]
    assert len(missing) <= 3, missing  # the whole of a project with under four turns is passed over
    assert "違う、npm ではなく pnpm を使って" in words

    for field in ("facts", "drafts", "skill_updates"):  # distill, reflect and scout
        sizes = [int(call.headers["content-length"]) for call in box.model.calls(field)]
        print(f"{field}: {len(sizes)} calls, {sum(sizes)} bytes")
        assert sizes
    sent = sum(int(request.headers["content-length"]) for request in box.model.requests)
    size = sum(path.stat().st_size for path in (corpus / "transcripts").rglob("*.jsonl"))
    print(f"sent {sent} of {size} bytes: 1/{size / sent:.1f}; {len(missing)} prompts missing")
    assert sent <= size / 40


def test_each_of_a_persons_messages_in_the_rollouts_counts_once(box, corpus):
    with tarfile.open(corpus / "histories.tar.xz") as archive:
        rollouts = [
            write(box.home / ".codex/sessions" / each.name, archive.extractfile(each).read())
            for each in archive
            if "/codex/" in each.name and each.name.endswith(".jsonl")
        ]
    typed = 0
    for path in rollouts:
        meta, *rest = (json.loads(line)["payload"] for line in path.read_bytes().splitlines())
        if meta["source"] in ("cli", "vscode"):
            typed += sum(each.get("type") == "user_message" for each in rest)
        shutil.copyfile(path, path.with_name(f"copy-{path.name}"))
    assert box.json("scan")["human_turns"] == typed > 0
    box.run("install", "--yes", "--no-service", "--agent", "codex")
    read = box.json("status")["transcripts"]
    assert read["files"] == 2 * len(rollouts)
    assert (read["unread_bytes"], read["broken_lines"], read["unknown_records"]) == (0, 0, 0)
