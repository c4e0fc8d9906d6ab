"""The rules that the person keeps having to say."""

from collections.abc import Sequence

from learnctl_protocol.messages.report import RepeatedRule, RepeatedRules
from learnctl_state.lessons import lessons, sayings
from learnctl_state.lessons.lessons import Stored
from learnctl_state.projects.projects import Projects
from learnctl_state.store import Store
from learnctl_state.transcripts import turns


def still_repeated(store: Store, project: str) -> list[Stored]:
    """The lessons that the person says again although they are briefed or in an instruction file.

    The most repeated come first.
    """
    found = [each for each in lessons.most_said(store, [project]) if each.standing.unheeded]
    return sorted(found, key=lambda each: -each.standing.unheeded)


def since(store: Store, projects: Sequence[str] | None, start: float) -> RepeatedRules:
    """Evidence outlives the turns, so it counts only from the oldest message that is stored."""
    measured = turns.measure_words(store, projects, start).values()
    start = min((each.first_at for each in measured), default=start)
    messages: dict[tuple[str, str], bool] = {}
    rules = []
    for project, lesson, standing, _ in lessons.most_said(store, projects):
        said = sayings.of(store, project, lesson)
        again = [
            each
            for each in said
            if each.at >= start
            and each.session
            and (each.unheeded or each.session != said[0].session)
        ]
        for each in again:
            message = (each.session, each.uuid)
            messages[message] = each.unheeded or messages.get(message, False)
        if again:
            name = Projects(store).get(project).name
            rules.append(
                RepeatedRule(lesson.id, lesson.line, name, standing.said, standing.unheeded)
            )
    typed = max(len(messages), sum(each.messages for each in measured))
    return RepeatedRules(typed, len(messages), sum(messages.values()), rules)
