import tracemalloc

from hypothesis import given
from hypothesis import strategies as st

from learnctl_state.transcripts import transcript_file
from learnctl_state.transcripts.transcript_file import Position, read_slice
from tests.support.sandbox import ROOT

CAPTURE = ROOT / "tests/fixtures/captures/interactive-reject-queue-compact.transcript.jsonl"
DATA = CAPTURE.read_bytes()
PROMPT = b'{"type":"user","uuid":"%d","message":{"content":"%s"}}'


def read_on(position):
    steps = []
    while True:
        read = read_slice(position)
        steps, position = steps + read.steps, read.position
        if read.last:
            return steps, position


@given(cuts=st.lists(st.integers(0, len(DATA)), max_size=12))
def test_any_way_of_cutting_a_transcript_gives_the_same_steps(tmp_path_factory, cuts):
    path = tmp_path_factory.getbasetemp() / "cut.jsonl"
    path.write_bytes(b"")
    steps, position, written = [], Position(str(path)), 0
    for cut in [*sorted(cuts), len(DATA)]:
        with path.open("ab") as file:
            file.write(DATA[written:cut])
        more, position = read_on(position)
        steps, written = steps + more, cut
    assert steps == read_on(Position(str(CAPTURE)))[0]
    assert position.broken == 0


def test_half_a_line_waits_and_a_whole_record_needs_no_newline(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_bytes((PROMPT % (1, b"hello"))[:-1])
    steps, position = read_on(Position(str(path)))
    assert (steps, position.offset) == ([], 0)
    path.write_bytes(PROMPT % (1, b"hello"))
    assert [step.text for step in read_on(position)[0]] == ["hello"]


def test_a_long_line_is_read(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_bytes(PROMPT % (1, b"word " * 400_000) + b"\n" + PROMPT % (2, b"next") + b"\n")
    assert [step.text[:4] for step in read_on(Position(str(path)))[0]] == ["word", "next"]


def test_an_oversized_line_is_skipped_without_being_held(tmp_path):
    path = tmp_path / "s.jsonl"
    huge = PROMPT % (2, b"x" * (transcript_file.LINE_LIMIT * 2))
    path.write_bytes(b"\n".join([PROMPT % (1, b"before"), huge, PROMPT % (3, b"after"), b""]))
    tracemalloc.start()
    steps, position = read_on(Position(str(path)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [step.text for step in steps] == ["before", "after"]
    assert (position.oversized, position.broken) == (1, 0)
    assert peak < transcript_file.LINE_LIMIT / 4


def test_slices_of_an_open_file_are_those_that_are_read_one_by_one(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_bytes(b"{broken\n" + b"".join(PROMPT % (n, b"go") + b"\n" for n in range(40)))
    found = list(transcript_file.slices(Position(str(path))))
    assert len(found) > 1
    assert [read for _, read in found] == [read_slice(old) for old, _ in found]


def test_a_file_that_is_replaced_between_two_slices_is_read_again(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_bytes(b"".join(PROMPT % (n, b"old") + b"\n" for n in range(40)))
    found = transcript_file.slices(Position(str(path)))
    next(found)
    path.write_bytes(b"".join(PROMPT % (n, b"new") + b"\n" for n in range(40)))
    rest = [read for _, read in found]
    assert rest[0].replaced
    assert [step.text for read in rest for step in read.steps] == ["new"] * 40
