"""The scout's replies, and sessions that give it a lead."""

import re

from tests.support.model import prompt_of
from tests.support.sandbox import write

CORRECTION = "no, run the smoke tests before you push"
ADDITION = "Run the smoke tests before you push."
DICTATION = "Make this a skill: rotate the keys, restart the workers, check the queue"
STEPS = ["Rotate the keys.", "Restart the workers.", "Check the queue."]


def update(skill="ship", text=ADDITION, quotes=(CORRECTION,), **fields):
    usual = {"reason": "You corrected it.", "title": "Smoke tests", "supersedes": ""}
    usual |= {"general": False, "description": ""}
    return {"quotes": list(quotes), "skill": skill, "text": text, **usual, **fields}


def creation(name="rotate-keys", quotes=(DICTATION,), **fields):
    usual = {"reason": "You asked for it.", "description": "Use when the keys are to be rotated."}
    return {"quotes": list(quotes), "name": name, "steps": STEPS, **usual, **fields}


def answer(model, *entries):
    """The scout's first answer, from now on."""
    lists = {
        "skill_updates": [each for each in entries if "skill" in each],
        "new_skills": [each for each in entries if "name" in each],
    }
    model.answer("skill_updates", lists)


def verdict(model, word, text=""):
    """The answer to the second look."""
    model.answer("verdict", {"verdict": word, "title": "Fitted", "text": text, "supersedes": ""})


def prompts(model, field="skill_updates"):
    return [prompt_of(call.body) for call in model.calls(field)]


def corrected(box, skill="ship", words=CORRECTION, cwd=None):
    return box.session(cwd).command(skill).bash("git push").agent("Pushed.").chat(words)


def dictated(box, words=DICTATION):
    return box.session().chat("the keys have leaked", words)


def instinct(folder, name, confidence, **fields):
    """An instinct's file in one part of the library."""
    header = {"id": name, "trigger": f"when {name} comes up", "confidence": confidence, **fields}
    lines = "".join(f"{key}: {value}\n" for key, value in header.items())
    write(folder / f"instincts/{name}.md", f"---\n{lines}---\n\n## Action\nDo {name}.\n")


def group_all(model):
    def one_group(prompt):
        numbers = [int(number) for number in re.findall(r"(?m)^(\d+)\. ", prompt)]
        return [{"topic": "The job", "members": numbers}]

    model.answer("clusters", one_group)


def evolves(prompt):
    """Each candidate becomes a `job` whose steps are its instincts."""
    found = re.findall(r"(?s)<candidate>\n(\d+)\. .*?\n- (.*?)\n</candidate>", prompt)
    entries = [
        {
            "candidate": int(n),
            "name": "job",
            "description": "DESC-job",
            "steps": lines.split("\n- "),
        }
        for n, lines in found
    ]
    return {"new_skills": entries}
