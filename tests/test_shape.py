"""The rules of docs/architecture.md that import-linter cannot state."""

from graphlib import TopologicalSorter

import grimp

PACKAGES = [f"learnctl_{name}" for name in ("protocol", "learning", "state", "daemon", "client")]


def test_no_modules_import_each_other_even_late_or_for_typing():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # raises, naming the cycle
    assert order.index("learnctl_client.launch") < order.index("learnctl_client.hook")
