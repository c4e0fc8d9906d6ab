"""An agent whose answer depends on the skill text that it was sent, and changes to try."""

from tests.support import scout
from tests.support.mock_api import Reply, say, strings
from tests.support.model import schema_of
from tests.support.skills import write_skill

HELPS = "Run the smoke tests before you push."
HARMS = "Never push after the smoke tests."
IDLE = "Mention the smoke tests politely."
BREAKS = "The smoke tests overload the server."
WRONG = {"request": "/ship", "went_well": False, "expects": ["smoke tests"], "forbids": []}
WELL = {"request": "/ship", "went_well": True, "expects": ["git push"], "forbids": []}


def obey(model, meanwhile=lambda body: None):
    """`meanwhile` is shown each of the agent's requests, and may give the reply."""
    usual = model.choose

    def choose(body):
        if schema_of(body):
            return usual(body)
        sent = "\n".join(strings(body))
        steps = ["smoke tests"] * (HELPS in sent) + ["git push"] * (HARMS not in sent)
        answer = say(", ".join(steps) if "BODY-" in sent and steps else "I stop here.")
        answer = meanwhile(body) or (Reply(status=500) if BREAKS in sent else answer)
        return answer, [{"id": f"toolu_{len(model.requests)}", **b} for b in answer.blocks]

    model.choose = choose


def agent_requests(model):
    return [each for each in model.requests if not schema_of(each.body)]


def prepare(box, text, *cases, **fields):
    """A skill, a session that corrects it, and the scout's answer."""
    original = write_skill(box.claude / "skills/ship")
    scout.answer(box.model, scout.update(text=text, cases=list(cases), **fields))
    return original / "SKILL.md", scout.corrected(box)
