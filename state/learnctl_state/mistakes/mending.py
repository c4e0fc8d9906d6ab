"""Offering in review to mend the line that causes a mistake."""

from contextlib import suppress

from learnctl_learning.mistakes.mistake import Mistake
from learnctl_learning.redaction import redact
from learnctl_learning.skills.authoring import Addition
from learnctl_learning.text import clip, count, fingerprint, one_line
from learnctl_protocol.errors import Refusal
from learnctl_state.lessons.instruction_intents import EditInstructions
from learnctl_state.mistakes import mistakes
from learnctl_state.mistakes.causes import Cause
from learnctl_state.proposals import proposals, submission
from learnctl_state.proposals.intent import Intent
from learnctl_state.proposals.suggestion import Suggestion
from learnctl_state.settings import Settings
from learnctl_state.skills.intents import ImproveSkill
from learnctl_state.store import Store

ACTOR = proposals.MENDING


def offer(store: Store, settings: Settings, project: str, mistake: Mistake, cause: Cause) -> None:
    """Propose mending a line, unless that was proposed before. A skill gets an addition."""
    source, (number, line, mended) = cause
    if redact(line) != line or (mistake.project == project and not (source.own or source.skill)):
        return  # a personal instruction may be right for every other project
    if source.skill:
        text = f"{mistake.line}. So: {mended.strip()}"
        addition = Addition("A step that fails", text, supersedes=line.strip())
        intent: Intent = ImproveSkill(source.skill, project, addition, "")
        target, title = f"skill {source.skill}", f"Improve {source.skill}: {mistake.line}"
    else:
        intent, target = EditInstructions(str(source.path), mended, line), str(source.path)
        title = f"Mend line {number} of {source.path.name}: {line}"
    mark = fingerprint("cause", target, line)
    if any(mark in each.fingerprints for each in proposals.ever_for(store, target)):
        return
    suggestion = Suggestion(
        intent=intent,
        kind="skill" if source.skill else "instruction",
        actor=ACTOR,
        project=project,
        target=target,
        title=clip(one_line(title), 200),
        fingerprint=mark,
        reason=f"{mistake.line}. That cost {count(mistake.wasted, 'call')} in"
        f" {count(mistake.sessions, 'session')}, and this line may be why.",
        evidence=mistakes.evidence(mistake)[-3:],
        doubt="It rests on calls that failed, not on your words.",
    )
    with suppress(Refusal):  # such as a line that stands twice, or a file that is read-only
        submission.submit_alone(store, settings, suggestion)
