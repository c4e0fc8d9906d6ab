"""The rules of docs/architecture.md that import-linter cannot state."""

import re
from graphlib import TopologicalSorter

import grimp

from learnctl_state import catalogue
from tests.support.sandbox import ROOT

PACKAGES = [f"learnctl_{name}" for name in ("protocol", "learning", "state", "daemon", "client")]


def test_no_modules_import_each_other_even_late_or_for_typing():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # raises, naming the cycle
    assert order.index("learnctl_client.launch") < order.index("learnctl_client.hook")


async def test_every_table_is_declared_by_its_subject(h):
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    assert sorted(h.db.column(sql)) == sorted(table.name for table in catalogue.TABLES)
    for table in catalogue.TABLES:
        needed = {*table.paths, *table.json_paths}
        needed |= {"project"} if table.with_project != "stays" else set()
        needed |= {"project", "session"} if table.with_folder != "stays" else set()
        needed |= {"at"} if table.ages else set()
        assert needed <= set(h.db.columns(table.name)), table.name


def test_every_key_is_declared_by_its_subject():
    sources = (ROOT / "state").rglob("*.py")
    made = [name for path in sources for name in re.findall(r'\bKey\("(\w+)"', path.read_text())]
    assert sorted(made) == sorted(key.name for key in catalogue.KEYS)


def test_sql_names_only_the_tables_of_its_own_subject():
    sources = {path: path.read_text() for path in (ROOT / "state").rglob("*.py")}
    owners = {
        name: path.parent
        for path, text in sources.items()
        for name in re.findall(r'\bTable\(\s*"(\w+)"', text)
    }
    assert owners.keys() == {table.name for table in catalogue.TABLES}
    foreign = [
        f"{path.relative_to(ROOT)}: {name}"
        for path, text in sources.items()
        for name in re.findall(r'(?:FROM |JOIN |INTO |UPDATE |\.insert\(\s*")(\w+)', text)
        if owners.get(name, path.parent) != path.parent
    ]
    assert foreign == []


def test_the_daemons_tests_reach_it_through_the_harness():
    sources = (ROOT / "tests/daemon").rglob("*.py")
    assert [p.name for p in sources if re.search(r"\bh\.(store|_?app)\b", p.read_text())] == []


def test_the_daemon_leaves_the_database_to_the_state():
    sources = (ROOT / "daemon").rglob("*.py")
    assert [path.name for path in sources if re.search(r"\.db\b", path.read_text())] == []
