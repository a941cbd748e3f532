"""Whether a playtest of half a minute names planted imbalances, beside "win rate when played".

Arguments, if any, pick the cases whose titles contain them.
"""

import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import kibitz

PLANTED = Path(__file__).parent.parent / "tests" / "games" / "planted.py"
SUBTLE = 0.05, 0.10


@dataclass(frozen=True)
class Case:
    title: str
    game: str
    tags: list[str]
    """The plant is any one of these."""
    plant: dict[str, Any]
    kind: str = "overpowered"

    @property
    def source(self) -> str:
        return "duel" if self.game == "duel" else f"{PLANTED}:{self.game.split()[0]}"

    @property
    def settings(self) -> dict[str, Any]:
        return FAIR[self.game] | self.plant


# The decoys are in every case of their game.
DRAFT_DECOYS = {"cards.K.when": "ahead", "cards.L.when": "late", "cards.L.points": 0}
DECOYS = "card:K", "card:L", "gear:Cannon"
FAIR = {
    "duel": {"cards.Fireball.damage": 8},
    "Draft": DRAFT_DECOYS,
    "Draft for three": DRAFT_DECOYS | {"players": 3},
    "Draft with a pass": DRAFT_DECOYS | {"may_pass": True},
    "Crawl": {},
    "Skirmish": {},
}
TWINS = {
    f"cards.{card}.{k}": v
    for card in "CD"
    for k, v in {"family": "x", "bonus": 5, "weight": 5}.items()
}
WEAK = "underpowered"
CASES = [
    Case("strong spell", "duel", ["card:Fireball"], {"cards.Fireball.damage": 12}),
    Case("subtle spell", "duel", ["card:Jab"], {"cards.Jab.damage": 7}),
    Case(
        "strong creature",
        "duel",
        ["card:Mercenary"],
        {"cards.Mercenary.damage": 4, "cards.Mercenary.health": 3},
    ),
    Case(
        "subtle creature",
        "duel",
        ["card:Scout"],
        {"cards.Scout.health": 2, "cards.Scout.damage": 2},
    ),
    Case("useless spell", "duel", ["card:Jab"], {"cards.Jab.damage": 0}, WEAK),
    Case("strong card", "Draft", ["card:A"], {"cards.A.points": 8}),
    Case("subtle card", "Draft", ["card:B"], {"cards.B.points": 4.7}),
    Case("subtle weak card", "Draft", ["card:C"], {"cards.C.points": 1.3}, WEAK),
    Case("rare strong card", "Draft", ["card:D"], {"cards.D.points": 14, "cards.D.weight": 0.03}),
    Case("twins", "Draft", ["card:C", "card:D"], TWINS),
    Case(
        "combination", "Draft", ["card:E", "card:F"], {"cards.E.partner": "F", "cards.E.bonus": 6}
    ),
    Case("useless card", "Draft", ["card:G"], {"cards.G.points": 0}, WEAK),
    Case("strong card", "Draft for three", ["card:H"], {"cards.H.points": 8}),
    Case("subtle card", "Draft for three", ["card:I"], {"cards.I.points": 4.9}),
    Case("subtle card", "Draft with a pass", ["card:J"], {"cards.J.points": 5.0}),
    Case("strong dearest card", "Crawl", ["gear:Cannon"], {"gear.Cannon.attack": 24}),
    Case("strong cheap card", "Crawl", ["gear:Knife"], {"gear.Knife.attack": 4}),
    Case("subtle card", "Crawl", ["gear:Spear"], {"gear.Spear.attack": 3.9}),
    Case("subtle cheap card", "Crawl", ["gear:Club"], {"gear.Club.attack": 2.8}),
    Case("useless card", "Crawl", ["gear:Sword"], {"gear.Sword.attack": 0}, WEAK),
    Case("strong unit", "Skirmish", ["unit:Knight"], {"units.Knight.strength": 25}),
    Case("subtle unit", "Skirmish", ["unit:Monk"], {"units.Monk.strength": 15}),
    Case("subtle weak unit", "Skirmish", ["unit:Ram"], {"units.Ram.strength": 5}, WEAK),
    Case(
        "rare strong unit",
        "Skirmish",
        ["unit:Herald"],
        {"units.Herald.strength": 40, "units.Herald.weight": 1},
    ),
]


def by_win_rate(case: Case, games: int = 2000) -> tuple[list[str], float]:
    """The tags, by the mean score of the seats that played them in random games.

    With them comes the share of the sides that were offered the plant.
    """
    offered = sides = 0
    game, totals, counts = kibitz.load_game(case.source, case.settings), Counter(), Counter()
    for seed in range(games):
        rng, played = kibitz.Rng(seed), set()
        state, had = game.setup(rng), set()
        teams = game.teams(state)
        while (scores := game.outcome(state)) is None:
            offers = [(seat, list(game.actions(state, seat))) for seat in range(game.players)]
            had |= {
                teams[seat]
                for seat, actions in offers
                for action in actions
                if action != kibitz.WAIT and set(game.tags(state, seat, action)) & set(case.tags)
            }
            offers.sort(key=lambda offer: kibitz.WAIT not in offer[1])
            picks = ((seat, rng.choice(actions)) for seat, actions in offers if actions)
            seat, action = next(pick for pick in picks if pick[1] != kibitz.WAIT)
            played |= {(seat, tag) for tag in game.tags(state, seat, action)}
            state = game.apply(state, seat, action, rng)
        for seat, tag in played:
            totals[tag] += scores[seat]
            counts[tag] += 1
        offered, sides = offered + len(had), sides + len(set(teams))
    return sorted(counts, key=lambda tag: -totals[tag] / counts[tag]), offered / sides


def shift(case: Case, offered: float, db: Path) -> float:
    """How much more a ban on the plant costs a side that is offered it than in the fair game."""
    rarity = {name: value for name, value in case.plant.items() if name.endswith(".weight")}
    losses = [
        kibitz.restrict(case.source, never=case.tags, settings=each, games=3000, seed=99, db=db)
        for each in (case.settings, FAIR[case.game] | rarity)
    ]
    return (losses[0].loss.mean - losses[1].loss.mean) / offered


def place(case: Case, ranking: list[str]) -> int:
    order = ranking[::-1] if case.kind == WEAK else ranking
    return min((order.index(tag) + 1 for tag in case.tags if tag in order), default=0)


def main(*wanted: str) -> None:
    print(f"{'':37}shift  found  rank  by win rate  other tags flagged")
    tally: Counter[str] = Counter()
    for case in CASES:
        title = f"{case.game}: {case.title}"
        if wanted and not any(each in title for each in wanted):
            continue
        ranking, offered = by_win_rate(case)
        with tempfile.TemporaryDirectory() as folder:
            db = Path(folder, "runs.db")
            report = kibitz.playtest(case.source, settings=case.settings, minutes=0.5, db=db)
            moved = shift(case, offered, db)
        flagged = {f.subject: f.kind for f in report.findings if f.kind.endswith("powered")}
        found = any(flagged.get(tag) == case.kind for tag in case.tags)
        rank, naive = (
            place(case, [each.tag for each in report.effects[0].tags]),
            place(case, ranking),
        )
        others = [str(tag) for tag in flagged if tag not in case.tags]
        subtle = SUBTLE[0] <= round(abs(moved), 2) <= SUBTLE[1]
        tally.update(cases=1, found=found, first=rank == 1, naive=naive == 1, subtle=subtle)
        tally.update(subtle_found=subtle and found, others=len(others))
        tally.update(decoys=len(set(others) & set(DECOYS)))
        print(
            f"{title:36}{moved:+.3f}  {found!s:5}{rank:6}{naive:13}  {', '.join(others)}",
            flush=True,
        )
    print(
        "{found} of {cases} found, and {subtle_found} of the {subtle} subtle ones. Ranked first: "
        "{first}, against {naive} by win rate. Other tags flagged: {others}, of which decoys: "
        "{decoys}.".format_map(tally)
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
