"""An agent whose commands depend on the skill text that it was sent, and changes to try."""

from tests.support import scout
from tests.support.mock_api import Reply, say, strings, tool
from tests.support.model import schema_of
from tests.support.skills import write_skill

HELPS = "Run the smoke tests before you push."
HARMS = "Never push after the smoke tests."
IDLE = "Mention the smoke tests politely."
BREAKS = "The smoke tests overload the server."
SHELL = "mcp__plugin_trial_shell__run"
WRONG = {"request": "/ship", "went_well": False, "expects": ["make smoke"], "forbids": []}
WELL = {"request": "/ship", "went_well": True, "expects": ["git push"], "forbids": []}


def obey(model, meanwhile=lambda body: None):
    """`meanwhile` is shown each of the agent's requests, and may give the reply."""
    usual = model.choose

    def choose(body):
        if schema_of(body):
            return usual(body)
        sent = "\n".join(strings(body))
        steps = ["make smoke"] * (HELPS in sent) + ["git push"] * (HARMS not in sent)
        answer = say(HELPS if HELPS in sent else "I stop here.")
        if "BODY-" in sent and steps and SHELL in sent and "tool_result" not in sent:
            answer = say(tool(SHELL, command=" && ".join(steps)))
        answer = meanwhile(body) or (Reply(status=500) if BREAKS in sent else answer)
        return answer, [{"id": f"toolu_{len(model.requests)}", **b} for b in answer.blocks]

    model.choose = choose


def agent_requests(model):
    """The first of each run."""
    asked = (each for each in model.requests if not schema_of(each.body))
    return [each for each in asked if "tool_result" not in each.text]


def prepare(box, text, *cases, **fields):
    """A skill, a session that corrects it, and the scout's answer."""
    original = write_skill(box.claude / "skills/ship")
    scout.answer(box.model, scout.update(text=text, cases=list(cases), **fields))
    return original / "SKILL.md", scout.corrected(box).bash("make smoke")
