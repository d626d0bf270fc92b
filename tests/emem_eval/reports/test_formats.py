import csv
import io
import re
from html import unescape

import pytest
from markdown_it import MarkdownIt
from PIL import Image

from emem_agent.models import Usage
from emem_eval.reports.formats import render
from emem_eval.reports.report import report
from made_up_runs import results, write_run

HOSTILE = r"=1+1 | <b>x</b> [a](b) ![c](d) *e* `f` $\frac$ \input{g} 100% & _h_ #i ~~j~~"


@pytest.fixture(scope="module")
def figures(tmp_path_factory):
    found = results([1, 1, 1, 0], usage=Usage(2, 900, 100))
    return report([write_run(tmp_path_factory.mktemp("run"), found, HOSTILE + "\n\x1b", missing=["passive-00009-a"])])


def test_markdown_shows_a_label_as_it_is(figures):
    page = MarkdownIt().enable(["table", "strikethrough"]).render(render(figures, "markdown"))
    cells = [unescape(cell) for cell in re.findall(r"<td[^>]*>([^<]*)</td>", page)]
    assert cells[:2] == [f"{HOSTILE}   [INCOMPLETE]", "4 of 5"]
    assert re.fullmatch(r"75\.0 \[\d+\.\d, \d+\.\d\]", cells[2])
    assert not re.search(r"<(b|a|img|em|code|s)\b", page)


def test_latex_has_no_command_or_column_from_a_label(figures):
    source = render(figures, "latex")
    assert r"\input" not in source
    assert r"\$\textbackslash{}frac\$ \textbackslash{}input\{g\} 100\% \& \_h\_ \#i" in source
    for columns, body in re.findall(r"begin\{tabular\}\{(\w+)\}(.*?)end\{tabular", source, re.DOTALL):
        assert {row.count(" & ") for row in body.splitlines() if row.endswith("\\\\")} == {len(columns) - 1}
    assert source.count("is INCOMPLETE") == source.count(r"\caption") > 3


def test_csv_has_fractions_and_no_formula(figures):
    rows = list(csv.DictReader(io.StringIO(render(figures, "csv"))))
    assert {(row["run"], row["complete"], row["track"]) for row in rows} == {(f"'{HOSTILE}  ", "False", "vision")}
    assert (rows[0]["family"], rows[0]["metric"], rows[0]["value"]) == ("mean", "success", "0.75")
    assert float(rows[0]["low"]) < 0.75 < float(rows[0]["high"])


def test_each_plot_draws_the_run_and_takes_no_label_for_a_formula(figures, tmp_path):
    plots = pytest.importorskip("emem_eval.reports.plots", reason="needs the plots extra")
    pictures = [path for path in plots.draw_plots(figures, tmp_path) if path.suffix == ".png"]
    assert [path.stem for path in pictures] == ["families", "clue_age", "tokens"]
    for path in pictures:
        with Image.open(path) as picture:
            above_legend = picture.convert("RGB").crop((0, 0, picture.width, picture.height // 2))
        assert (0x00, 0x72, 0xB2) in {colour for _, colour in above_legend.getcolors(2**20)}
