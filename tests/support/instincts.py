"""Instincts as a model reports them, and as ECC writes them."""


def instinct(trigger, action, *quotes, **fields):
    """One entry of an `observe` reply."""
    defaults = {"key": action, "domain": "git", "relation": "new", "known_id": "", "stated": False}
    return {"quotes": list(quotes), "trigger": trigger, "action": action, **defaults, **fields}


def block(name, trigger="when running tests", action="Use uv run pytest.", **header):
    """One instinct in ECC's format."""
    fields = {"id": name, "trigger": f'"{trigger}"', "confidence": 0.7, "domain": "testing"}
    lines = "".join(f"{key}: {value}\n" for key, value in (fields | header).items())
    evidence = '- The user said "my manager Kim hates pip"'
    return f"---\n{lines}---\n\n# A title\n\n## Action\n{action}\n\n## Evidence\n{evidence}\n\n"
