import csv
import io
import shutil
import subprocess
from statistics import stdev

import pytest

from emem_agent import InputError
from emem_eval.reports.formats import document_of, render
from emem_eval.reports.overview import overview
from emem_eval.reports.report import report
from made_up_runs import results, write_run

HOSTILE = '[=1+1] \\input{g} $\\frac$ 100% & _h_ #i ~^ <|> "q" !` Zoë β 中 😀 }\n\x1b'


@pytest.fixture
def runs(tmp_path):
    write_run(tmp_path / "a", results([1, 1, 1, 1]), "ours")
    write_run(tmp_path / "b", results([1, 1, 0, 0]), "ours", seed=1)
    write_run(tmp_path / "c", results([0, 0, 0, 1]), "ours", track="captioned")
    write_run(tmp_path / "d", results([0, 0, 0, 0], sense="seen", candidates=2), "other", dataset="e" * 64)
    return tmp_path


def table_of(figures):
    [table] = document_of(figures).tables
    return [table.headings, *([cell.partition(" [")[0] for cell in row] for row in table.rows)]


def test_seeds_are_averaged_and_tracks_and_suites_stand_apart(runs):
    assert table_of(overview([runs])) == [
        ["agent", "seeds", "standard, vision", "standard, captioned", "life, vision"],
        ["ours", "1-2", "75.0", "25.0", "-"],
        ["other", "1", "-", "-", "0.0"],
        ["chance", "", "25.0", "25.0", "50.0"],
    ]


def test_csv_has_the_tables_rows_with_their_spread(runs):
    ours, other, chance = csv.DictReader(io.StringIO(render(overview([runs], labels=[""]), "csv")))
    figure = "standard, vision: mean"
    assert (ours[figure], ours[f"{figure} seeds"], other[figure], chance[figure]) == ("0.75", "2", "", "0.25")
    assert float(ours[f"{figure} deviation"]) == pytest.approx(stdev([1, 0.5]))
    assert render(overview([runs / "a"], labels=["@SUM(A1)"]), "csv").splitlines()[1].startswith("'@SUM(A1),")


@pytest.mark.parametrize(
    ("by", "names"), [("family", ["passive", "mean"]), ("sense", ["seen", "mean"]), ("gap", ["40 to 43 steps", "mean"])]
)
def test_a_breakdown_stands_under_its_column(runs, by, names):
    assert table_of(overview([runs / "d"], by))[0] == ["agent", *(f"life, vision: {name}" for name in names)]


def test_another_metric_has_no_chance(runs):
    assert table_of(overview([runs / "c"], metric="memory_error"))[1:] == [["ours", "75.0"]]


def test_one_label_does_not_average_runs_that_differ_in_more_than_the_seed(tmp_path):
    for budget in "1", "2":
        write_run(tmp_path / budget, results([1, 0]), options={"budget": budget})
    assert overview([tmp_path], labels=["Ours"])["rows"] == ["Ours [budget=1]", "Ours [budget=2]"]


def test_labels_go_with_the_folders_in_order(runs):
    assert [run["label"] for run in report([runs / "a", runs / "b"], labels=["A", ""])["runs"]] == [
        "A",
        "ours [seed 1]",
    ]
    with pytest.raises(InputError, match="one for each of the 2 folders"):
        overview([runs / "a", runs / "b"], labels=["A"])


def test_a_short_seed_marks_its_row(runs):
    write_run(runs / "b", results([1, 1]), "ours", missing=["passive-00001-a", "passive-00001-b"], seed=1)
    figures = overview([runs])
    assert figures["rows"] == ["ours [INCOMPLETE]", "other"] and not figures["complete"]


def test_a_users_own_sweep_file_beside_the_runs_is_left_alone(tmp_path):
    write_run(tmp_path / "runs/a", results([1, 0]))
    (tmp_path / "sweep.json").write_text('{"agents": ["emem"]}')
    assert overview([tmp_path / "runs"])["rows"] == ["agent"]


def test_a_plot_of_bytes_is_drawn_for_the_column_that_has_some(tmp_path):
    plots = pytest.importorskip("emem_eval.reports.plots", reason="needs the plots extra")
    run = write_run(tmp_path / "run", results([1, 0], kept_bytes=5000, gap=0), r"_$\frac$")
    drawn = [path.name for path in plots.draw_plots(overview([run]), tmp_path) if path.suffix == ".png"]
    assert drawn == ["families--standard-vision.png", "bytes--standard-vision.png"]


def test_latex_compiles_whatever_the_label(runs):
    if not shutil.which("pdflatex") or subprocess.run(["kpsewhich", "booktabs.sty"], check=False).returncode:
        pytest.skip("needs pdflatex and booktabs")
    table = render(overview([runs / "a", runs / "d"], "family", labels=[HOSTILE, "*"]), "latex")
    page = rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{table}\end{{document}}"
    (runs / "paper.tex").write_text(page, "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=runs, capture_output=True, check=False)
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout
