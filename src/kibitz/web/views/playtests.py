"""A playtest's page."""

from kibitz.game.findings import Finding
from kibitz.game.wording import counted, findings_in_words
from kibitz.jobs.playtest.figures import StageFigures
from kibitz.jobs.playtest.notes import NOT_ENOUGH
from kibitz.jobs.playtest.report import Playtest
from kibitz.jobs.reports.run_reader import RunReader
from kibitz.simulate.game_rows import GAME_ROWS
from kibitz.web.panels import FEW_GAMES, View
from kibitz.web.views import experiments, learning, stages
from kibitz.web.views.cards import card_places

GOALS, SEATS, STRENGTH, PAIRS = "Goals", "Seats and roles", "Strength", "Combinations"
LENGTH, OVER_TIME, ENDINGS, SKILL = "Length", "Over time", "Ways of winning", "Skill"
TIERS, PLAYER, USE, RESULTS = "Tier list", "The player", "Use", "Your results"
_ORDER = (
    GOALS,
    TIERS,
    PLAYER,
    SEATS,
    STRENGTH,
    PAIRS,
    SKILL,
    LENGTH,
    OVER_TIME,
    ENDINGS,
    USE,
    RESULTS,
)

_EVIDENCE = {
    "seat-advantage": SEATS,
    "role-advantage": SEATS,
    "overpowered": STRENGTH,
    "underpowered": STRENGTH,
    "unreachable": USE,
    "goal": GOALS,
}
"""The section that has the evidence for a kind of finding, if any has."""


def worst_first(findings: list[Finding]) -> list[tuple[Finding, str | None, str | None]]:
    """The findings as `View.findings` holds them. Among equals they keep their order."""
    listed = [
        (each, _EVIDENCE.get(each.kind), each.replay and f"findings/{number}")
        for number, each in enumerate(findings)
    ]
    return sorted(listed, key=lambda entry: (entry[0].severity != "error", entry[1] == USE))


def finished_stages(report: Playtest) -> dict[str, StageFigures]:
    """The stages in which some game came to an end, by their titles."""
    return {stage.title: stage for stage in report.stages if stage.seats}


def playtest(run: RunReader) -> View:
    """Every panel, for all bots together and for each alone."""
    report = run.require_playtest()
    view, every, character = _verdict(report), finished_stages(report), report.character
    studies = {f"{each.bot} play": each for each in report.effects}
    usual = {name: stage for name, stage in every.items() if not stage.explores} or every
    view.bots = [*(every | studies)] if len(every | studies) > 1 else []
    view.roles = sorted({role for stage in every.values() for role in stage.roles})
    view.links = {RESULTS: "", ENDINGS: f"?name={GAME_ROWS}"}
    for section in _ORDER:
        view.add(section, [])
    view.cards, view.player = card_places(report), _player(report)
    view.add(GOALS, experiments.goals(report.goals, report.games))
    for bot in ["", *view.bots]:
        chosen = {name: stage for name, stage in every.items() if name == bot} if bot else usual
        for role in ["", *view.roles]:
            add_stages(view, chosen, bot, role)
        view.add(SEATS, stages.matchups(chosen), bot=bot, role="")
        view.add(USE, stages.tag_use(chosen), bot=bot)
        view.add(RESULTS, stages.observers_results(chosen), bot=bot)
        for name, study in studies.items():
            if bot in ("", name):
                view.add(STRENGTH, experiments.worths(study), bot=bot)
                view.add(PAIRS, experiments.combinations(study), bot=bot)
            if bot == name or (not bot and study is report.effects[0]):
                view.add(TIERS, experiments.tier_list(study, view.cards), bot=bot)
    if character:
        view.remarks = character.remarks
        view.add(OVER_TIME, experiments.over_time(character))
        view.add(SKILL, experiments.skill(character))
    if report.player:
        view.add(PLAYER, learning.panels(report.player.curve, report.player.habits))
        view.add(PLAYER, experiments.solo_runs(report.player.runs) if report.player.runs else [])
    return view


def add_stages(view: View, chosen: stages.Stages, bot: str, role: str = "") -> None:
    """Add the scores, lengths and endings that one setting of the filters shows."""
    view.add(SEATS, stages.scores(chosen, role), bot=bot, role=role)
    view.add(LENGTH, stages.length(chosen, role), bot=bot, role=role)
    view.add(ENDINGS, stages.endings(chosen, role), bot=bot, role=role)


def _player(report: Playtest) -> str:
    if report.player:
        return " ".join(report.player.remarks)
    titles = " and ".join(stage.title for stage in report.stages if not stage.explores)
    advice = "People may play better. With no --games or --bot, a playtest trains a skilled bot."
    return f"These figures are from {titles}. {advice}" if titles else ""


def _verdict(report: Playtest) -> View:
    text = f"{findings_in_words(report.findings)} in {counted(report.games, 'game')}"
    view = View(text, "good", worst_first(report.findings))
    is_open = any(each.undecided for each in report.effects[:1]) or report.games < FEW_GAMES
    if not report.findings and (is_open or any(NOT_ENOUGH in note for note in report.notes)):
        view.headline, view.tone = f"{text}, but those are too few to judge everything", ""
    if report.findings:
        has_error = any(finding.severity == "error" for finding in report.findings)
        view.tone = "error" if has_error else "warning"
    return view
