import pytest

from emem_agent import InputError
from emem_bench.storage.journal import Journal

ENTRIES = [{"n": 1, "text": "a\nb\u2028é"}, {"n": {"m": 2}}]


@pytest.fixture
def journal(tmp_path):
    journal = Journal(tmp_path / "deep" / "journal.jsonl")
    for entry in ENTRIES:
        journal.append(entry)
    return journal


def test_a_cut_at_any_byte_loses_only_the_torn_entry(journal):
    whole = journal.path.read_bytes()
    ends = [whole.index(b"\n"), len(whole) - 1]
    for size in range(len(whole) + 1):
        journal.path.write_bytes(whole[:size])
        kept = ENTRIES[: sum(size >= end for end in ends)]
        assert journal.read() == kept
        journal.append({"n": 3})
        assert journal.read() == [*kept, {"n": 3}]


def test_it_is_read_as_an_editor_saves_it(journal):
    journal.path.write_bytes(b"\xef\xbb\xbf" + journal.path.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    assert journal.read() == ENTRIES


def test_lines_that_end_in_carriage_returns_are_not_taken_for_one_torn_line(journal):
    journal.path.write_bytes(journal.path.read_bytes().replace(b"\n", b"\r"))
    with pytest.raises(InputError, match="Save it with LF line ends"):
        journal.read()


@pytest.mark.parametrize("line", [b"{", b'[["n", 1]]', b"\xff", b"[" * 100_000])
def test_a_damaged_line_is_named(journal, line):
    journal.path.write_bytes(journal.path.read_bytes() + line + b"\n")
    with pytest.raises(InputError, match=r"journal\.jsonl: line 3 is damaged"):
        journal.read()
