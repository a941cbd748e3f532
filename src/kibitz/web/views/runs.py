"""Which view each kind of run gets."""

from collections.abc import Callable

from kibitz.jobs.reports.library import DEAL_KINDS, Library, Run
from kibitz.web.panels import View
from kibitz.web.views import deals, playtests, tuning

_FROM_SUMMARY: dict[str, Callable[[Run], View]] = {
    "match": tuning.match,
    "calibrate": tuning.calibrate,
    "evolve": tuning.evolve,
    "balance": tuning.balance,
    "restrict": tuning.restrict,
    "shortcuts": deals.shortcuts,
}


def headline_of(run: Run) -> View:
    """A view that need have no more than its headline. It reads nothing but the run."""
    if not run.summary:
        return View()
    if run.summary.get("games") == 0:
        return View("No game was finished", "warning")
    if run.kind == "playtest":
        return playtests.headline(run)
    if run.kind in DEAL_KINDS:
        return deals.headline(run)
    return (
        _FROM_SUMMARY[run.kind](run)
        if run.kind in _FROM_SUMMARY
        else View("Export has its figures")
    )


def view_of(library: Library, run: Run) -> View:
    """The whole view."""
    if run.kind == "playtest" and run.summary.get("games"):
        return playtests.view(run)
    return deals.view(library, run) if run.summary and run.kind in DEAL_KINDS else headline_of(run)
