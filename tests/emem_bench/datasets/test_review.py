import json

import pytest

from emem_agent import InputError
from emem_bench.datasets.dataset import Dataset
from emem_bench.datasets.review import read_review

TWICE = '{"verdicts": {"%s": {"verdict": "reject"}, "%s": {"verdict": "accept"}}}'


@pytest.fixture
def read(dataset, tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "review").write_bytes(text.encode(encoding))
        return read_review(tmp_path / "review", Dataset(dataset))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "# too dark\r\nPassive-00001-A\r\n\r\n",
        '["passive-00001-b"]',
        "passive-00001",
        "passive-00001, passive-00001-b",
        json.dumps({"verdicts": {"passive-00001-a": {"verdict": "reject"}, "dynamic-00000-a": {"verdict": "accept"}}}),
    ],
)
def test_every_form_of_list_rejects_the_same_pair(read, text, encoding):
    assert read(text, encoding).rejected_pairs == {"passive-00001"}


def test_an_empty_list_rejects_nothing(read):
    assert read("[]").rejected_pairs == set()


def test_a_verdict_may_be_in_any_case(read):
    assert read('{"verdicts": {"passive-00001-a": {"verdict": "Reject "}}}').rejected_pairs == {"passive-00001"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pasive-00001-a", "Did you mean 'passive-00001-a'"),
        ('{"dataset": "abc", "verdicts": {}}', "another dataset"),
        ('{"verdicts": {"passive-00001-a": {"verdict": "maybe"}}}', "'accept' or 'reject'"),
        ("[" * 100_000, "nested 32 deep"),
        ("", "this review is empty"),
        (" \n# none so far\n", "this review is empty"),
        ("{}", "'verdicts' is missing"),
        ('[]\n["passive-00001-a"]', "one JSON value"),
        ("[1]", "ids alone"),
        (TWICE % ("passive-00001-a", "passive-00001-a"), "'passive-00001-a' is given twice"),
        (TWICE % ("passive-00001", "Passive-00001-B"), "passive-00001-b is both accepted and rejected"),
    ],
    ids=lambda value: value[:30],
)
def test_a_review_that_does_not_fit_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
