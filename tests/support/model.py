"""A loopback Messages API that also answers learnctl's own structured calls."""

import json

from tests.support.mock_api import MockApi, Reply, say, tool


def schema_of(body):
    """The reply's schema, whether the SDK or `claude -p --json-schema` sent it."""
    tools = {each["name"]: each for each in body.get("tools", [])}
    if "StructuredOutput" in tools:
        return tools["StructuredOutput"]["input_schema"]
    if isinstance(system := body.get("system"), str) and "fits this schema" in system:
        return json.loads(system.rpartition("\n")[2])
    return body.get("output_config", {}).get("format", {}).get("schema")


def prompt_of(body):
    content = body["messages"][0]["content"]
    return content if isinstance(content, str) else "\n".join(b.get("text", "") for b in content)


class Model(MockApi):
    """A call is known by a top-level field of its reply, such as `facts`.

    Unless told otherwise, the model finds nothing: every list in its reply is empty.
    """

    def __init__(self):
        super().__init__()
        self._answers = {}

    def answer(self, field, *answers):
        """Answer successive calls so; the last answer repeats.

        An answer is the field's list, a whole reply as a dict, a `Reply` for a failure, or a
        function from the prompt to one of those.
        """
        self._answers[field] = list(answers)

    def calls(self, field=None):
        """The structured requests so far, or those whose reply has this field."""
        schemas = ((request, schema_of(request.body)) for request in self.requests)
        return [r for r, s in schemas if s and (field is None or field in s["properties"])]

    def choose(self, body):
        schema = schema_of(body)
        if schema is None:
            return super().choose(body)
        fields = schema["properties"]
        field = next((name for name in fields if name in self._answers), None)
        answer = {}
        if field:
            waiting = self._answers[field]
            answer = waiting.pop(0) if len(waiting) > 1 else waiting[0]
            answer = answer(prompt_of(body)) if callable(answer) else answer
        if not isinstance(answer, Reply):
            empty = {name: [] for name, kind in fields.items() if kind.get("type") == "array"}
            value = empty | ({field: answer} if isinstance(answer, list) else answer)
            as_tool = bool(body.get("tools"))
            answer = say(tool("StructuredOutput", **value) if as_tool else json.dumps(value))
        return answer, [{"id": f"toolu_{len(self.requests)}", **b} for b in answer.blocks]


def fact(text, *quotes, **fields):
    """One entry of a `distill` reply."""
    defaults = {"key": text, "relation": "new", "known_id": "", "stated": True}
    return {"quotes": list(quotes), "text": text, "environment": False, **defaults, **fields}
