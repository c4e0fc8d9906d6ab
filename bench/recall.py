"""How aptly prompts recall lessons, and how long the answer takes with a large library.

    LEARNCTL_CORPUS=… .venv/bin/python -m bench.recall [--show]

`recall_lessons.tsv` has each lesson in English and in Japanese. `recall_labels.tsv` names real
prompts of the corpus by their records, with the lessons that each should recall; one with `?`
counts neither way. Both are model-written. The held-out prompts were drawn after the rules were
tuned. `--show` prints the prompts that got another answer.
"""

import csv
import json
import os
import re
import statistics
import sys
import tarfile
import time
from collections import Counter
from pathlib import Path
from random import Random

from bench.speed import LESSONS, exchange, sandbox
from learnctl_learning.text import clip, one_line
from learnctl_protocol import wire
from tests.support.sandbox import Sandbox, write

_UUID = re.compile(rb'"uuid": ?"([\w-]+)"')


def submit(box: Sandbox, prompt: str) -> tuple[list[str], float]:
    """What a new session's prompt recalls, and the seconds from connecting to the answer."""
    payload = box.session().payload("UserPromptSubmit", prompt=prompt)
    start = time.perf_counter()
    answer = exchange(box, wire.HOOK, payload=payload)
    seconds = time.perf_counter() - start
    context = json.loads(answer)["hookSpecificOutput"]["additionalContext"] if answer else ""
    return [line for line in context.split("\n") if line.startswith("- ")], seconds


def table(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def prompts_by_record(corpus: Path) -> dict[str, str]:
    turns = map(json.loads, (corpus / "turns.jsonl").read_bytes().splitlines())
    found = {turn["uuid"]: turn["text"] for turn in turns}
    wanted = {row["uuid"] for row in table("recall_labels.tsv")} - found.keys()
    with tarfile.open(corpus / "histories.tar.xz") as archive:
        for file in filter(None, map(archive.extractfile, archive)):
            for line in file:
                if any(each.decode() in wanted for each in _UUID.findall(line)):
                    record = json.loads(line)
                    found[record["uuid"]] = record["message"]["content"]
    return found


def aptness(texts: dict[str, str], language: str) -> None:
    """Through the real hook. The lessons have no English key, which would only help."""
    lessons = table("recall_lessons.tsv")
    counts: dict[str, Counter[str]] = {}
    with sandbox() as box:
        for row in lessons:
            trigger, text = row[f"trigger{language}"], row[f"text{language}"]
            folder = box.paths.library / "global" / ("instincts" if trigger else "facts")
            write(folder / f"{row['id']}.md", f"---\ntrigger: {trigger}\n---\n{text}\n")
        box.run("lessons")
        for row in table("recall_labels.tsv"):
            prompt, labels = texts[row["uuid"]], set(row["lessons"].split()) - {"-"}
            told = "\n".join(submit(box, prompt)[0])
            got = {each["id"] for each in lessons if each[f"text{language}"] in told}
            got -= {label[:-1] for label in labels if label.endswith("?")}
            wanted = {label for label in labels if not label.endswith("?")}
            script = "Japanese" if re.search("[ぁ-ヺ]", prompt) else "other"
            for part in (row["part"], f"{row['part']}, {script} prompts"):
                tally = counts.setdefault(part, Counter())
                tally.update(prompts=1, apt=len(got & wanted), told=len(got), due=len(wanted))
            if got != wanted and "--show" in sys.argv:
                print(f"{sorted(got)}, not {sorted(wanted)}: {clip(one_line(prompt), 200)}")
    for part, n in sorted(counts.items()):
        print(
            f"{'Japanese' if language else 'English'} lessons, {part} ({n['prompts']}):"
            f" precision {n['apt']}/{n['told']}, recall {n['apt']}/{n['due']}"
        )


def speed(prompts: list[str]) -> None:
    """Lessons are drawn from the prompts' own words, so every prompt has many near matches."""
    random, words = Random(0), " ".join(prompts).split()
    with sandbox() as box:
        box.run("start")
        empty = statistics.median(submit(box, prompt)[1] for prompt in prompts)
        for number in range(LESSONS):
            text = " ".join(random.choices(words, k=14))[:300]
            write(box.paths.library / f"global/facts/f{number}.md", f"Note: {text}")
        assert len(box.json("lessons")["lessons"]) == LESSONS
        box.run("stop")
        box.run("start")
        box.run("lessons")
        times = [submit(box, prompt)[1] for prompt in prompts * 3]
    median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[98]
    print(
        f"with {LESSONS} lessons: median {median * 1000:.1f} ms, p99 {p99 * 1000:.1f} ms"
        f" (with none: median {empty * 1000:.1f} ms)"
    )


def main() -> None:
    corpus = Path(os.environ["LEARNCTL_CORPUS"])
    prompts = [json.loads(x)["text"] for x in (corpus / "turns.jsonl").read_bytes().splitlines()]
    texts = prompts_by_record(corpus)
    for language in ("", "_ja"):
        aptness(texts, language)
    speed(prompts)


if __name__ == "__main__":
    main()
