"""What is stored of the scout's questions."""

from msgspec import Struct

from learnctl_learning.scout.clusters import Cluster
from learnctl_state.tables import Declared, Key, Table


class Grouping(Struct):
    identity: str
    clusters: list[Cluster]


GROUPING = Key("clusters", Grouping, per="project", holds_words=True)
STORED: Declared = [Table("scouted", with_project="goes"), GROUPING]
