"""What is stored of proposals. Their files are among the snapshots."""

import msgspec

from learnctl_state.database import Row, to_json
from learnctl_state.sieve import Sieve
from learnctl_state.tables import Declared, Key, Table


def _proposal(sieve: Sieve, row: Row) -> Row | None:
    """One that only quotes what is forgotten loses that quote."""
    target, suggestions = sieve.target, msgspec.json.decode(row["suggestions"])
    goes = row["id"] in sieve.proposals
    if not (goes or target.reaches(row["project"])):
        return row
    for each in suggestions:
        intent = each["intent"]
        if cited := each.get("evidence"):
            each["evidence"] = [quote for quote in cited if sieve.row(quote)]
            goes |= bool(target.session and not each["evidence"])
        if against := intent.get("against"):
            intent["against"] = [quote for quote in against if sieve.row(quote)]
        goes |= (row["project"], intent.get("lesson")) in target.items
    new = row | {"suggestions": to_json(suggestions)}
    if any(item.project in (row["project"], "global") for item in target.items):
        goes |= target.echoes.within(new["suggestions"])
    if not goes and sieve.row(new):
        return row if suggestions == msgspec.json.decode(row["suggestions"]) else new
    sieve.proposals.add(row["id"])
    return None


_OPEN = "SELECT group_concat(id || suggestions) FROM proposals WHERE state IN ('waiting', 'stale')"
ANNOUNCED = Key("proposal_announced", int, per="project")
"""The last proposal that a session in the project began by telling of."""
STORED: Declared = [
    ANNOUNCED,
    Table(
        "proposals",
        forget=_proposal,
        rescued=True,
        stamp=_OPEN,
        paths=["target"],
        json_paths=["suggestions"],
    ),
]
