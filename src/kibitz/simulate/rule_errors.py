"""Errors in the rules, for the commands whose job is not to find them."""

import contextlib
from collections.abc import Iterator
from typing import Any

from kibitz.backends.engine.errors import EngineError
from kibitz.bots.searcher import CompiledMismatchError
from kibitz.game.contract import Game
from kibitz.game.errors import ContractError, InputError
from kibitz.game.tracebacks import explain, place_of
from kibitz.runs.watchdog import Stuck
from kibitz.simulate.seats import LookAheadError
from kibitz.simulate.spec import place_of_hang


@contextlib.contextmanager
def reporting_errors(game: Game[Any, Any], where: str) -> Iterator[None]:
    """Turn whatever goes wrong in the rules into a short error that says where."""
    try:
        try:
            yield
        except LookAheadError as failure:
            raise failure.error from None
    except CompiledMismatchError:
        raise InputError(
            f"{where}: the compiled rules fail where the interpreted ones do not. A flat game's "
            "features() must give the same names in the same order every time. If they do, run "
            "`kibitz check`."
        ) from None
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    except ContractError as error:
        method = place_of(getattr(game, error.method))
        raise InputError(f"{method or where}: {error}") from error
    except EngineError as error:
        raise InputError(f"{where}: the rules failed. {error}") from error
    except Stuck:
        raise InputError(f"{where}: the rules hang at {place_of_hang()}. Fix that loop.") from None
    except Exception as error:
        raise InputError(f"{where}: the rules failed. {explain(error)}") from error
