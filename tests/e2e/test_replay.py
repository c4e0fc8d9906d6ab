import json
import sys
from pathlib import Path

from bench import replay


def test_the_replay_counts_a_mistake_from_its_third_session(box):
    for _ in range(4):
        session = box.session().bash("pytest", error="pytest: command not found")
        session.bash("uv run pytest").bash("make docs", error="error: no docs today")
        session.bash("pn @app/web", error="pn: unknown command @app/web")
    source = session.path.parent
    labels = [
        {"source": source.name, "name": name, "call": f"^Bash {name}\n", "remedy": [remedy]}
        for name, remedy in (("pytest", "uv run pytest"), ("make docs", "make site"))
    ]
    (box.root / "labels.json").write_text(json.dumps(labels))
    executable = str(Path(sys.executable).with_name("learnctl"))
    judge = box.root / "judge.md"
    totals = replay.measure(
        executable, source.parent, box.root / "labels.json", work=box.root / "work", judge=judge
    )
    assert (totals["repeats"], totals["warned"], totals["mean_share_per_mistake"]) == (4, 2, 0.5)
    assert "`uv run pytest` worked\n\nMet in 4 sessions" in judge.read_text()
    assert judge.read_text().count("## ") == judge.read_text().count("Met in 4 sessions") > 1
