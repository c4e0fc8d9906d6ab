"""The words that `why`, the report and its page share."""

from datetime import date

from learnctl_learning.text import clip, count, one_line
from learnctl_protocol.messages.guards import GuardRow
from learnctl_protocol.messages.outcomes import Count, Outcome, Verdict
from learnctl_protocol.messages.report import Period, RepeatedRules, ReportView

OBSERVATION = "These counts are observation, not an experiment: other things changed too."
REPEATS = (
    "A repeat mistake is a failure that an earlier session had too, or a correction that an"
    " earlier session had been given."
)
CHANNELS = {
    "briefing": "At the start",
    "prompt": "With a prompt",
    "failure": "After a failure",
    "skill": "With a skill",
}
_NOUNS = {"fact": "lesson", "instinct": "lesson", "draft": "lesson", "fix": "mistake"}
VERDICTS: dict[Verdict, str] = {
    "helps": "seems to help",
    "recurs": "keeps recurring",
    "worse": "more corrections since",
    "contradicted": "contradicted or replaced",
    "unclear": "no clear change",
    "too_early": "too early to tell",
    "not_given": "not told yet",
    "nothing_to_count": "no mistake to count",
}


def lesson(trigger: str, text: str, limit: int = 400) -> str:
    return clip(one_line(f"{trigger}: {text}" if trigger else text), limit)


def not_working(sessions: int) -> str:
    """Empty if there are none."""
    told = f"you said it in {count(sessions, 'session')} after the agent had been told"
    return f"Not working: {told}." if sessions else ""


def rules_repeated(rules: RepeatedRules) -> str:
    """The report's first sentence."""
    text = f"{rules.repeating:,} of your {count(rules.messages, 'message')} repeated a known rule"
    if rules.repeating:
        text += f", {rules.after_told:,} after the agent had been told"
    return f"{text}."


def share(sessions: Count) -> str:
    return f"{sessions.came_back} of {sessions.could_have}"


def counts(outcome: Outcome) -> str:
    """Empty if the mistake was never seen."""
    before, after = outcome.before, outcome.after
    if not (before.came_back or after.came_back):
        return ""
    if not after.could_have:
        return f"{share(before)} {outcome.among}"
    return f"{share(before)} before, {share(after)} after, counting {outcome.among}"


def span(view: ReportView) -> str:
    if view.days:
        return "today" if view.days == 1 else f"the last {view.days:,} days"
    return f"up to {date.fromtimestamp(view.at)}"


def per_session(number: int, of: Period) -> float:
    return number / of.sessions if of.sessions else 0.0


def dollars(usd: float) -> str:
    return "<$0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


def guard_notes(row: GuardRow) -> list[str]:
    notes = [
        row.id,
        row.project_name,
        row.lesson and f"from {row.lesson}",
        row.why_not and f"not in force: {row.why_not}",
        f"stopped {count(row.stopped, 'call')}",
        f"overridden in {count(row.overridden, 'session')}" if row.overridden else "",
        "you never objected, so it may be wrong" if row.flagged else "",
    ]
    return [note for note in notes if note]


def noun(kind: str) -> str:
    """The everyday word for a kind of item. JSON keeps the finer ones."""
    return " ".join(_NOUNS.get(word, word) for word in kind.split())
