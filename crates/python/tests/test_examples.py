"""The documentation's Python runs as written, from the repository's root."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

import clearway

ROOT = Path(__file__).parents[3]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


@pytest.fixture
def run(tmp_path):
    """Runs Python in a folder that has the datasets, so that no output lands in the checkout."""
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    return lambda *args: subprocess.run([sys.executable, *args], cwd=tmp_path, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_blocks_run_in_order(page, run):
    run("-c", "\n".join(BLOCK.findall(page.read_text(encoding="utf-8"))))


def test_the_matplotlib_example_draws(run, tmp_path):
    run(ROOT / "crates/python/examples/plot_plan.py", "plan.png")
    assert (tmp_path / "plan.png").read_bytes().startswith(b"\x89PNG")


def test_the_packages_docstring_holds():
    results = doctest.testmod(clearway)
    assert results.attempted > 0
    assert results.failed == 0
