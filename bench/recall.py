"""How often a prompt recalls a lesson, and how long the answer takes with a large library.

    LEARNCTL_CORPUS=… .venv/bin/python -m bench.recall [--show]

`--show` prints each prompt that recalled something, to be judged by reading.
"""

import json
import os
import statistics
import sys
import time
from pathlib import Path
from random import Random

from bench.speed import LESSONS, exchange, sandbox
from learnctl_learning.text import clip, one_line
from learnctl_protocol import wire
from tests.support.sandbox import Sandbox, write


def submit(box: Sandbox, prompt: str) -> tuple[list[str], float]:
    """What a new session's prompt recalls, and the seconds from connecting to the answer."""
    payload = box.session().payload("UserPromptSubmit", prompt=prompt)
    start = time.perf_counter()
    answer = exchange(box, wire.HOOK, payload=payload)
    seconds = time.perf_counter() - start
    context = json.loads(answer)["hookSpecificOutput"]["additionalContext"] if answer else ""
    return [line for line in context.split("\n") if line.startswith("- ")], seconds


def silence(corpus: Path, prompts: list[str]) -> None:
    """The instincts come from other projects than the prompts, so few should match."""
    with sandbox() as box:
        instincts = box.json("import", corpus / "instincts", "--force")["imported"]
        spoken = [(prompt, lines) for prompt in prompts if (lines := submit(box, prompt)[0])]
    print(f"{len(spoken)} of {len(prompts)} prompts recall any of {len(instincts)} instincts")
    for prompt, lines in spoken if "--show" in sys.argv else ():
        print(clip(one_line(prompt), 300), *lines, sep="\n  ")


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
    silence(corpus, prompts)
    speed(prompts)


if __name__ == "__main__":
    main()
