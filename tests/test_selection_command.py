"""``imbstats select``."""

import io

import numpy as np
import pandas as pd
import pytest

from imbstats.cli import main
from imbstats.selection import SRLRS


@pytest.fixture
def table():
    X = np.random.default_rng(0).normal(size=(80, 9)).round(4)
    X[:12, :2] += 3
    frame = pd.DataFrame(X, columns=["=1+1", *"bcdefghi"])
    return frame.assign(group=["case"] * 12 + ["None"] * 68)


@pytest.fixture
def select(tmp_path, capsys):
    def run(frame, *options, **layout):
        frame.to_csv(tmp_path / "data.csv", **layout)
        status = main(["select", str(tmp_path / "data.csv"), "--target", "group", *options])
        return status, *capsys.readouterr()

    return run


def test_csv_equals_the_selector_and_holds_no_formula(select, table):
    status, out, err = select(table, "--csv", "--l1-ratio", "0.2", "1", "--seed", "4")
    assert (status, err) == (0, "")
    printed = pd.read_csv(io.StringIO(out), index_col="variable").loc[["'=1+1", *"bcdefghi"]]
    fitted = SRLRS([0.2, 1], random_state=4).fit(table.drop(columns="group"), table["group"])
    np.testing.assert_allclose(printed["frequency"], fitted.frequencies_)
    np.testing.assert_array_equal(printed["selected"], fitted.get_support())


def test_summary_and_plot(select, table, tmp_path):
    _, out, _ = select(table, "--threshold", "0.9", "--plot", str(tmp_path / "plot.png"))
    assert out.startswith("Selected 2 of 9 variables: frequency at least 0.9.")
    assert {line.split()[0] for line in out.splitlines() if line.endswith("yes")} == {"=1+1", "b"}
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_european_file_reads_alike(select, table):
    assert select(table, sep=";", decimal=",", index=False) == select(table)


def test_a_text_column_is_refused_until_it_is_excluded(select, table):
    status, _, err = select(table.assign(id="P1"))
    assert status == 1
    assert "row 2, column 'id'" in err
    assert "--exclude" in err
    assert select(table.assign(id="P1"), "--exclude", "id") == select(table)


@pytest.mark.parametrize("column", ["c", "group"])
def test_a_missing_cell_is_named(select, table, column):
    table.loc[3, column] = None
    status, out, err = select(table)
    assert (status, out) == (1, "")
    assert f"row 5, column {column!r}: the value is missing" in err


def test_classes_that_differ_only_in_case_are_refused(select, table):
    status, _, err = select(table.assign(group=np.resize(["Case", "case"], len(table))))
    assert status == 1
    assert "only in case" in err
