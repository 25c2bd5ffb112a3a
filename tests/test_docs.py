"""The examples in the manual and the docstrings, and the manual's links."""

import doctest
import importlib
import importlib.util
import pkgutil
import re

import pytest

import imbstats
from manual import PAGES, ROOT, code_blocks

CONSUMERS = {"dask", "distributed", "mne", "nibabel", "nilearn", "numba", "polars", "xarray"}
MODULES = [name for _, name, _ in pkgutil.walk_packages(imbstats.__path__, "imbstats.")]


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    importlib.import_module("matplotlib.pyplot").close("all")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if code_blocks(page, "python")], ids=lambda page: page.name
)
def test_examples_in_the_manual(page):
    namespace, missing = {"__name__": "__main__"}, set()
    for block in code_blocks(page, "python"):
        imported = CONSUMERS & set(re.findall(r"(?:import|from) (\w+)", block))
        if absent := {name for name in imported if not importlib.util.find_spec(name)}:
            missing |= absent
        elif ">>>" in block:
            test = doctest.DocTestParser().get_doctest(block, namespace, page.name, None, 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
            namespace = test.globs
        else:
            exec(block, namespace)
    if missing:
        pytest.skip(f"ran all but the examples that need {', '.join(sorted(missing))}")


def test_examples_in_docstrings():
    modules = [importlib.import_module(name) for name in MODULES if "__main__" not in name]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 50
    assert sum(result.failed for result in results) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert [name for name in imbstats.__all__ if f"`{name}" not in reference] == []
    assert all(getattr(imbstats, name).__doc__ for name in imbstats.__all__)
