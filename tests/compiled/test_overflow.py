"""A compiled integer never wraps into a result."""

import pytest

import kibitz
from kibitz.game.flat import DoesNotFitError
from kibitz.search.solver import Limits, solver_for

pytest.importorskip("numba", reason="compiling needs Numba")

WAYS, MASKED, SLICED = range(15), 100, 101


def compiled_verdict(game, way):
    rules = kibitz.load_game(game("wide:Hoard"), {"way": way})
    solver = solver_for(rules, interpreted=False)
    assert solver.kernels.compiled
    return solver.decide(rules.setup(kibitz.Rng()), Limits(nodes=100)).verdict


def test_a_number_that_does_not_fit_sends_the_search_to_the_interpreter(game):
    hoard = kibitz.load_game(game("wide:Hoard"))
    for way in WAYS:
        with pytest.raises(DoesNotFitError):
            compiled_verdict(game, way)
        assert kibitz.hint(hoard, settings={"way": way}).verdict == "solvable"


def test_wrapping_that_is_masked_off_stays_compiled(game):
    assert compiled_verdict(game, MASKED) == "solvable"


def test_a_slice_is_a_copy_and_rows_can_be_swapped(game):
    assert compiled_verdict(game, SLICED) == "solvable"


@pytest.mark.parametrize("field", [{"small": [300, 0]}, {"big": 1 << 70}, {"big": 0.5}])
def test_a_first_state_that_does_not_fit_is_not_loaded(game, field):
    hoard = kibitz.load_game(game("wide:Hoard"), {"way": MASKED})
    state = type(hoard.setup(kibitz.Rng()))(**field)
    with pytest.raises(DoesNotFitError):
        solver_for(hoard, interpreted=False).kernels.load(state)
    assert kibitz.hint(hoard, state).verdict == "solvable"
