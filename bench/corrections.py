"""Precision and recall of the correction signal, on the corpus's model-labelled prompts.

    LEARNCTL_CORPUS=DIR python bench/corrections.py

For each source in turn, the threshold that scores best on the other sources is applied to it.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from learnctl_learning.signals import corrections
from learnctl_protocol.paths import Paths
from learnctl_state.scan.report import scan_report

THRESHOLDS = (0.25, 0.5, 0.75, 1.0, 1.25, 1.5)


def flagged(transcripts, threshold):
    with tempfile.TemporaryDirectory() as home, patch.object(corrections, "THRESHOLD", threshold):
        paths = Paths.within(Path(home), Path(home))
        scan = scan_report(paths, [transcripts], 0, lambda progress: None)
    return {uuid for signal in scan.signals if signal.kind == "correction" for uuid in signal.uuids}


def scores(labels, found):
    """Precision, recall and F1."""
    right = {label["uuid"] for label in labels if label["label"] == "correction"}
    found = found & {label["uuid"] for label in labels}
    hits = len(right & found)
    return hits / (len(found) or 1), hits / (len(right) or 1), 2 * hits / (len(found) + len(right))


def row(name, labels, found, threshold):
    right = sum(label["label"] == "correction" for label in labels)
    figures = "".join(f"{score:>11.2f}" for score in scores(labels, found))
    print(f"{name:<28}{len(labels):>8}{right:>13}{threshold:>11}{figures}")


def main(corpus):
    labels = [json.loads(line) for line in (corpus / "turns.jsonl").read_bytes().splitlines()]
    found = {threshold: flagged(corpus / "transcripts", threshold) for threshold in THRESHOLDS}
    print(f"{'':<28} prompts  corrections  threshold  precision     recall         F1")
    row("as shipped", labels, found[corrections.THRESHOLD], corrections.THRESHOLD)
    pooled = set()
    for source in sorted({label["file"].split("/")[1] for label in labels}):
        own = [label for label in labels if label["file"].split("/")[1] == source]
        others = [label for label in labels if label not in own]
        best = max(THRESHOLDS, key=lambda threshold: scores(others, found[threshold])[2])
        row(f"{source} left out", own, found[best], best)
        pooled |= found[best] & {label["uuid"] for label in own}
    row("left-out sources, pooled", labels, pooled, "")


if __name__ == "__main__":
    main(Path(os.environ.get("LEARNCTL_CORPUS") or sys.exit("Set LEARNCTL_CORPUS.")))
