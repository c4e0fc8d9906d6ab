import pytest

from learnctl_learning.lessons.lesson import Lesson
from learnctl_learning.scout import clusters, duplicates
from learnctl_learning.scout.catalogue import LISTING_LIMIT, Catalogue, Entry
from learnctl_learning.scout.ideas import Creation


def test_a_large_library_fits_its_limit_with_the_nearest_described():
    entries = [Entry(f"skill-{n}", "skill", "Does one of many things. " * 9) for n in range(900)]
    entries.append(Entry("keys", "skill", "鍵を交換する"))
    lines = Catalogue(entries).render("鍵の交換をお願い", {}).split("\n")
    assert lines[1] == "keys: 鍵を交換する"
    assert lines[-2] == f"(and {len(entries) - len(lines) + 3} more)"
    assert len("\n".join(lines[1:-2])) <= LISTING_LIMIT


def test_an_alias_that_two_skills_have_names_neither():
    skills = Catalogue([Entry(f"{p}:ship", "skill", "", frozenset({"ship"})) for p in "ab"])
    assert (skills.find("ship"), skills.find("/B:Ship").name) == (None, "b:ship")


@pytest.mark.parametrize(
    ("entry", "alike"),
    [
        (Entry("Key_Rotate", "skill", ""), True),
        (Entry("rotate-keys-2", "command", ""), True),
        (Entry("acme:rotate-key", "skill", "", frozenset({"rotate-key"})), True),
        (Entry("rotate-logs", "skill", ""), False),
        (Entry("rotate-keys", "agent", ""), False),
    ],
)
def test_names_with_the_same_words_are_near_duplicates(entry, alike):
    draft = Creation(None, "skill", "rotate-keys", "", [])
    assert bool(duplicates.by_name([draft], Catalogue([entry]))) == alike


def test_a_group_holds_only_instincts_that_were_shown_and_each_once():
    shown = [clusters.Instinct(Lesson(name, "instinct", "Do."), "p", 0.5) for name in "abcd"]
    groups = [[1, 2, 2, 0, -1, 9], [2, 3], [3, 4]]
    reply = clusters.ClustersReply([clusters.ClusterReply("job", each) for each in groups])
    assert [each.ids for each in clusters.check(reply, shown)] == [["a", "b"], ["c", "d"]]
