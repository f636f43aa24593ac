"""Exact steps, the answer check and exercises."""

import subprocess
import sys

import numpy as np
import pytest
import sympy

from svdlab.core.matrix.exact import exact_steps
from svdlab.core.matrix.steps import in_decimals
from svdlab.figures.matrix import grids, latex, worked_solution
from svdlab.formats.source import Source
from svdlab.formats.tables import read_table
from svdlab.formats.tables.exact import exact_entries
from svdlab.jobs import matrix as job
from svdlab.jobs.matrix import by_hand


def opened(text):
    table = read_table(Source("a.txt", text.encode()), allow_complex=True)
    return table, job.analyse(table).decomposition


def worked(text, seconds=60):
    table, found = opened(text)
    values = found.matrix.values
    return exact_steps(exact_entries(values, table.typed), in_decimals(values, found.factors), seconds)


def assert_multiplies_back(steps):
    u, sigma, v, matrix = map(sympy.Matrix, (steps.u, steps.sigma, steps.v, steps.matrix))
    for difference in u * sigma * v.H - matrix, u.H * u - sympy.eye(u.rows), v.H * v - sympy.eye(v.rows):
        assert not difference.has(sympy.Float)
        for entry in difference.expand():
            assert entry == 0 or sympy.minimal_polynomial(entry).is_Symbol
    assert worked_solution.document(steps)


def test_the_books_example():
    text = worked_solution.document(by_hand.work_out(*opened("[3 0; 4 5]"))).decode()
    for part in r"\lambda^{2} - 50 \lambda + 225", r"3 \sqrt{5}", r"\frac{1}{\sqrt{10}}", "x_{1} - x_{2} = 0":
        assert part in text


@pytest.mark.parametrize("seed", range(12))
def test_an_exercise_is_tidy_and_its_exact_factors_multiply_back(seed):
    steps = worked(by_hand.exercise(seed))
    assert all(space.value.is_Integer for space in steps.spaces)
    assert_multiplies_back(steps)


@pytest.mark.parametrize("seed", range(6))
def test_the_exact_factors_of_a_random_rank_one_matrix_multiply_back(seed):
    rng = np.random.default_rng(seed)
    left, right = (rng.integers(-4, 5, rng.integers(2, 5)) for _ in range(2))
    assert_multiplies_back(worked(str((np.outer(left, right) / 4).tolist())))


@pytest.mark.parametrize(
    "text",
    ["[2 1 1; 1 2 1; 1 1 2]", "[0 0; 0 0]", "[√2 1; 0 √2]", "[1+√2 0; 0 1/3]", "[1 i; i 1]", "[1 1; 0 1]", "[5]"],
)
def test_repeated_zero_irrational_and_complex_values_multiply_back(text):
    assert_multiplies_back(worked(text))


def test_only_the_roots_without_radicals_are_in_decimals():
    steps = worked("[1 2 3 0; 4 5 6 0; 7 8 10 0; 0 0 0 2]")
    assert [latex.is_exact(space.sigma) for space in steps.spaces] == [False, True, False, False]
    u, sigma, v, matrix = (part.astype(float) for part in (steps.u, steps.sigma, steps.v, steps.matrix))
    assert u @ sigma @ v.T == pytest.approx(matrix, abs=1e-12)


def test_exact_work_gives_up():
    assert worked("[3 0; 4 5]", seconds=0) is None
    for text in "[pi 1; 0 1]", "[1.0000001^(10^8) 1; 0 1]", "[0.1234567891234 1; 0 1]":
        assert "in decimals" in worked_solution.precision(by_hand.work_out(*opened(text)))


def test_no_number_that_is_not_zero_prints_as_zero():
    _, found = opened("[500 1; 600 2; 700 5]")
    text = worked_solution.document(in_decimals(found.matrix.values, found.factors)).decode()
    assert "5200 & 30" in text
    assert r"\lambda_{2} = 5.418" in text
    assert latex.number(3e-20) == r"3 \cdot 10^{-20}"
    assert grids.percent(2e-7) == "2e-05%"


U, V = "1/√10 -3/√10; 3/√10 1/√10", "1/√2 -1/√2; 1/√2 1/√2"


@pytest.mark.parametrize(
    ("matrix", "u", "sigma", "v", "first_wrong"),
    [
        ("[3 0; 4 5]", U, "3√5 0; 0 √5", V, None),
        ("[3 0; 4 5]", "-0.32 -0.95; -0.95 0.32", "6.71 2.24", "-0.71 -0.71; -0.71 0.71", None),
        ("[2 0; 0 2]", "0.6 0.8; 0.8 -0.6", "2 2", "0.6 0.8; 0.8 -0.6", None),
        ("[1 1; 1 1; 0 0]", "1/√2; 1/√2; 0", "2", "1/√2; 1/√2", None),
        ("[2i 0; 0 1]", "i 0; 0 1", "2 1", "1 0; 0 1", None),
        ("[3 0; 4 5]", U, "45 5", V, "values"),
        ("[3 0; 4 5]", U, "6.72 2.24", V, "values"),
        ("[3 0; 4 5]", U, "√5 3√5", V, "order"),
        ("[3 0; 4 5]", U, "3√5 1; 0 √5", V, "diagonal"),
        ("[3 0; 4 5]", U, "3√5 √5", "1 -1; 1 1", "V length"),
        ("[3 0; 4 5]", U, "3√5 √5", "1/√2 1/√2; -1/√2 1/√2", "eigenvector"),
        ("[3 0; 4 5]", U, "3√5 √5", "1/√2 1/√2; 1/√2 -1/√2", "pair"),
        ("[3 0; 4 5]", "1/√10; 3/√10", "3√5", "1/√2; 1/√2", "values"),
        ("[3 0; 4 5]", "1 0 0", "3√5 √5", V, "shapes"),
    ],
)
def test_an_answer_is_checked_by_the_definition(matrix, u, sigma, v, first_wrong):
    wrong = [finding for finding in by_hand.check_answer(opened(matrix)[1], u, sigma, v) if not finding.holds]
    assert (wrong[0].condition if wrong else None) == first_wrong
    assert all(map(worked_solution.fault, wrong))


def test_the_page_does_not_load_sympy_until_it_is_needed():
    script = "import sys, svdlab.ui.views.matrix, svdlab.cli; sys.exit('sympy' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
