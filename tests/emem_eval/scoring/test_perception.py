import json

import pytest

from emem_agent import Seen
from emem_eval.scoring.perception import matches

MUG = Seen("red mug", "mug", "red", box=(100, 100, 140, 140))
# Always the same two things, one of which no home has.
BLIND = """
from emem_agent import Seen

class Blind:
    def see(self, step):
        return [Seen("unicorn", "unicorn"), Seen("red mug", "mug", "red", box=(0, 0, 2, 2))]
"""


def found(reports, truths, colours=True):
    return len(list(matches(reports, truths, colours=colours)))


def test_a_report_must_have_the_kind_and_the_colour_and_be_in_the_place():
    assert found([Seen("", "mug", "red", box=(104, 102, 143, 141))], [MUG]) == 1
    assert found([Seen("", "mug", "red", box=(125, 100, 165, 140))], [MUG]) == 0
    assert found([Seen("", "cup", "red", box=MUG.box)], [MUG]) == 0
    assert found([Seen("", "mug", "blue", box=MUG.box)], [MUG]) == 0
    assert found([Seen("", "mug", "blue", box=MUG.box)], [MUG], colours=False) == 1


def test_saying_a_thing_twice_is_right_once():
    assert found([MUG, MUG, Seen("", "mug", "red")], [MUG]) == 1
    assert found([MUG], [MUG, MUG]) == 1


def test_a_perceiver_that_does_not_look_scores_nothing(cli, dataset, tmp_path):
    (tmp_path / "blind.py").write_text(BLIND)
    named = f"{tmp_path}/blind.py:Blind"
    done = cli("perceive", dataset, "--perceiver", named, "--limit", 2, "--workers", 0, "--json")
    scores = json.loads(done.stdout)
    assert scores["clues"] == 8 and scores["reports"] == 2 * scores["item_reports"] == 24
    assert scores["clue_recall"] == scores["precision"] == 0 and scores["clue_overlap"] is None


@pytest.mark.parametrize(
    ("words", "message"), [(["--perceiver", "bultin"], "Did you mean 'builtin'"), (["--limit", 0], "--limit")]
)
def test_bad_input_is_named(cli, dataset, words, message):
    done = cli("perceive", dataset, *words)
    assert done.returncode == 2 and message in done.stderr
