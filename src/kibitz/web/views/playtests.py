"""A playtest's page."""

from dataclasses import dataclass
from typing import Any

from kibitz.jobs.reports.library import Data, Run
from kibitz.simulate.game_rows import GAME_ROWS
from kibitz.web.panels import THIN, View, counted
from kibitz.web.views import experiments, stages

SEATS, STRENGTH, PAIRS, LENGTH = "Seats and roles", "Strength", "Combinations", "Length"
COURSE, ENDINGS, SKILL, USE = "Over time", "Ways of winning", "Skill", "Use"
OWN = "Your results"

_ORDER = ("Goals", SEATS, STRENGTH, PAIRS, LENGTH, COURSE, ENDINGS, SKILL, USE, OWN)

_KINDS = {
    "crash": ("The game crashes", None),
    "hang": ("A rule never returns", None),
    "softlock": ("The game gets stuck", None),
    "endless": ("The game never ends", None),
    "invariant": ("One of your checks fails", None),
    "nondeterministic": ("The same seed gives different games", None),
    "seat-advantage": ("Seat {} is favoured", SEATS),
    "role-advantage": ("{} is favoured", SEATS),
    "overpowered": ("{} is too strong", STRENGTH),
    "underpowered": ("{} is too weak", STRENGTH),
    "unreachable": ("{} is never reached", USE),
    "goal": ("The goal {} is not surely met", "Goals"),
    "hidden-information": ("Bots may be peeking", None),
}
"""A finding's heading, and the section that has its evidence."""


@dataclass(frozen=True)
class Item:
    """A finding, as a page shows it."""

    heading: str
    finding: Data
    section: str | None
    film: str | None


def items_of(findings: list[Data]) -> list[Item]:
    """The findings, worst first. Among equals they keep the playtest's own order."""
    items = []
    for number, finding in enumerate(findings):
        kind, subject = finding["kind"], str(finding["subject"])
        heading, section = _KINDS.get(kind, (kind.replace("-", " ").capitalize(), None))
        name = subject.partition(":")[2] or subject if section in (STRENGTH, USE) else subject
        film = f"findings/{number}" if finding["replay"] else None
        items.append(Item(heading.format(name), finding, section, film))
    return sorted(items, key=lambda i: (i.finding["severity"] != "error", i.section == USE))


def finished(summary: Data) -> dict[str, Data]:
    """The stages in which some game came to an end, by their bots."""
    return {stage["title"]: stage for stage in summary["stages"] if stage["seats"]}


def headline(run: Run) -> View:
    """The verdict in a sentence."""
    severities = [finding["severity"] for finding in run.summary["findings"]]
    counts = [counted(n, each) for each in ("error", "warning") if (n := severities.count(each))]
    text = f"{' and '.join(counts) or 'Nothing wrong found'} in {counted(run.summary['games'])}"
    worst = dict.fromkeys(item.heading for item in items_of(run.summary["findings"])[:3])
    clean = "good" if run.summary["games"] >= THIN else ""
    tone: Any = "error" if "error" in severities else "warning" if severities else clean
    return View(text, tone, ". ".join(worst))


def view(run: Run) -> View:
    """Every panel, for all bots together and for each alone."""
    summary, page, every = run.summary, headline(run), finished(run.summary)
    effects = {f"{each['bot']} play": each for each in summary["effects"]}
    players = {name: stage for name, stage in every.items() if not stage["explores"]} or every
    bots = [*(every | effects)]
    page.bots = bots if len(bots) > 1 else []
    page.roles = sorted({role for stage in every.values() for role in stage["roles"]})
    charts = f"/runs/{run.id}/results"
    page.links = {OWN: charts, ENDINGS: f"{charts}?name={GAME_ROWS}"}
    page.add("Goals", experiments.goals(summary))
    for bot in ["", *page.bots]:
        _add_stages(page, {k: v for k, v in every.items() if k == bot} if bot else players, bot)
        for name, each in effects.items():
            if bot in ("", name):
                page.add(STRENGTH, experiments.strengths(each), bot=bot)
                page.add(PAIRS, experiments.combinations(each), bot=bot)
    if character := summary["character"]:
        page.remarks = character["remarks"]
        page.add(COURSE, experiments.course(character))
        page.add(SKILL, experiments.skill(character))
    page.sections = {name: page.sections[name] for name in _ORDER if name in page.sections}
    return page


def _add_stages(page: View, sets: stages.Sets, bot: str) -> None:
    page.add(SEATS, [*stages.seats(sets, "Bots"), *stages.matchups(sets)], bot=bot, role="")
    for role in ["", *page.roles]:
        games = stages.games_of_role(sets, role) if role else sets
        page.add(SEATS, stages.role_seats(sets, role) if role else (), bot=bot, role=role)
        page.add(LENGTH, stages.length(games, "Bots"), bot=bot, role=role)
        page.add(ENDINGS, stages.endings(games, "Bots"), bot=bot, role=role)
    page.add(USE, stages.usage(sets), bot=bot)
    page.add(OWN, stages.own_results(sets), bot=bot)
