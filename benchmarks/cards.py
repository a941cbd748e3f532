"""Whether default playtests rate cards truly: beside direct experiments, and on planted faults.

Arguments, if any, pick the runs whose titles contain them.
"""

import math
import os
import random
import statistics
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import kibitz

FOLDER = Path(__file__).resolve().parent / "games"
SOURCES = {"tower": f"{FOLDER}/tower.py", "arena": f"{FOLDER}/arena.py", "duel": "duel"}
SCRIPTED = {
    "tower": f"{FOLDER}/tower_bot.py:Climber",
    "arena": f"{FOLDER}/arena_bot.py:Duelist",
    "duel": "greedy",
}
KNOWN = {
    "tower": {"Sunlance": 1, "Gilded Axe": -1},
    "arena": {"Copper Ox": 1, "Velvet Duke": -1},
    "duel": {"Fireball": 1},
}
"""The faults that each game comes with: 1 is too strong, and -1 too weak."""
FIXES = {
    "tower": {"Sunlance.damage": 4, "Gilded Axe.toll": 0, "Gilded Axe.damage": 12},
    "arena": {"Copper Ox.attack": 3, "Copper Ox.health": 4, "Velvet Duke.cost": 2},
    "duel": {"Fireball.damage": 6},
}
CHECKED = {
    "tower": ["Sunlance", "Gilded Axe", "Find the Gap", "Barricade"],
    "arena": ["Copper Ox", "Velvet Duke", "High Tide", "Quarry Bear"],
    "duel": ["Fireball", "Ogre"],
}
RUNS = {"tower": 2, "arena": 4, "duel": 1}
PLANTS_A_RUN, STRENGTHS = 5, (1.6, 2.0, 2.5, 3.2)
NUMBERS = "attack", "health", "damage", "block", "poison", "amount"
LEARNED_SEEDS, SCRIPTED_SEEDS, LARGE = 900, 1200, 0.1


@cache
def loaded(name: str, settings: tuple[Any, ...]) -> Any:
    return kibitz.load_game(SOURCES[name], dict(settings))


def score(game: Any, bot: str, seed: int, tag: str = "", always: bool = False) -> float | None:
    """Seat 0's, if it was offered the tag. It always picks that card, or else never uses it."""
    chance, dice, was_offered = kibitz.Rng(seed), kibitz.Rng(~seed), not tag
    state, bots = game.setup(chance), [kibitz.load_bot(game, bot) for _ in range(game.players)]
    while (outcome := game.outcome(state)) is None:
        offers = [(seat, [*game.actions(state, seat)]) for seat in range(game.players)]
        offers.sort(key=lambda offer: kibitz.WAIT not in offer[1])
        for seat, actions in (offer for offer in offers if offer[1]):
            own = [a for a in actions if a != kibitz.WAIT and tag in game.tags(state, seat, a)]
            if own and seat == 0:
                was_offered, picks = True, [each for each in own if each[0] == "take"]
                allowed = picks if always else [each for each in actions if each not in own]
                actions = allowed or actions
            view = game.redeal(game.copy(state), seat, dice)
            if (action := bots[seat].choose(game, view, seat, actions, dice)) != kibitz.WAIT:
                state = game.apply(state, seat, action, chance)
                break
    return outcome[0] if was_offered else None


def gain(name: str, settings: tuple[Any, ...], bot: str, card: str, seed: int) -> float | None:
    """One seed's score with the card, less its score without."""
    game = loaded(name, settings)
    if name != "arena":
        with_it = score(game, bot, seed, f"card:{card}", always=True)
        return None if with_it is None else with_it - score(game, bot, seed, f"card:{card}")
    dice, side = random.Random(seed), seed % 2
    *shared, other = dice.sample([each for each in game.cards.names if each != card], 10)
    rival, scores = "+".join(dice.sample(game.cards.names, 10)), []
    for last in (card, other):
        decks = {f"deck{side}": "+".join([*shared, last]), f"deck{1 - side}": rival}
        scores.append(score(kibitz.load_game(game, decks), bot, seed))
    return (scores[0] - scores[1]) * (1 - 2 * side)


def direct(name: str, settings: dict[str, Any], bot: str, card: str, seeds: int) -> list[float]:
    """A card's worth by always against never, and half of its 95% interval."""
    with ProcessPoolExecutor() as pool:
        one = partial(gain, name, (*settings.items(),), bot, card)
        gains = [each for each in pool.map(one, range(seeds), chunksize=20) if each is not None]
    return [statistics.fmean(gains), 1.96 * statistics.stdev(gains) / math.sqrt(len(gains))]


def planted(name: str, run: int) -> tuple[dict[str, Any], dict[str, int]]:
    """The rule numbers of a game whose own faults are fixed, and the cards that lots then spoil."""
    settings = {f"cards.{number}": value for number, value in FIXES[name].items()}
    dice, plants = random.Random(f"{name} {run}"), {}
    cards = [*kibitz.load_game(SOURCES[name], settings).cards]
    numbers = {c.name: {n: v for n in NUMBERS if (v := getattr(c, n, 0))} for c in cards}
    cards = [c.name for c in cards if numbers[c.name] and not getattr(c, "starter", 0)]
    for place, card in enumerate(dice.sample(cards, PLANTS_A_RUN)):
        plants[card], strength = -1 if place < 1 else 1, dice.choice(STRENGTHS)
        for number, value in numbers[card].items():
            settings[f"cards.{card}.{number}"] = max(round(value * strength ** plants[card]), 1)
    return settings, plants


def measure(name: str, run: int, tally: Counter[str]) -> None:
    settings, plants = planted(name, run) if run else ({}, KNOWN[name])
    report = kibitz.playtest(SOURCES[name], settings=settings, db="runs.db")
    tags = {each.tag.removeprefix("card:"): each for each in report.effects[0].tags}
    signs = {"overpowered": 1, "underpowered": -1}
    flagged = {card: signs[each.verdict] for card, each in tags.items() if each.verdict in signs}
    judged = sum(each.verdict != "unsure" for each in tags.values())
    print(f"{name} {run}: {judged} of {len(tags)} have a verdict, in {report.seconds:.0f} s")
    checked = [] if run else [*CHECKED[name]]
    for card in {**plants, **flagged}:
        size = direct(name, settings, SCRIPTED[name], card, SCRIPTED_SEEDS)[0]
        if name == "duel":  # a ban costs something even if the card is fair
            fair = {f"cards.{number}": value for number, value in FIXES[name].items()}
            size -= direct(name, fair, SCRIPTED[name], card, SCRIPTED_SEEDS)[0]
        is_found, own = flagged.get(card) == plants.get(card), tags[card]
        kind = "unplanted" if card not in plants else "large" if abs(size) > LARGE else "small"
        tally.update({kind: 1, f"{kind} found": int(is_found)})
        if kind == "unplanted" or (kind == "large" and not is_found):
            checked.append(card)  # the two bots disagree, so the stronger one settles it
        excess = f"{own.excess.mean:+.1%}, limit {own.limit:.1%}" if own.excess else own.reason
        print(f"    {card:16}{kind:10}{size:+7.1%} when scripted: {own.verdict} ({excess})")
    for card in dict.fromkeys(checked):
        check_worth(name, settings, report, card, tally)
    if not run:
        print("    Loops:", [f.subject for f in report.findings if f.kind == "infinite-combo"])
        recheck(name, tally)
    sys.stdout.flush()


def check_worth(
    name: str, settings: dict[str, Any], report: kibitz.Playtest, card: str, tally: Counter[str]
) -> None:
    """Set a card's worth beside a direct experiment with the bot that has just learned the game."""
    path = max(Path(os.environ["KIBITZ_CACHE"]).rglob("*.bot"), key=os.path.getmtime)
    bot = f"{path}:samples=1,skill={report.effects[0].skill or 1}"
    worth, reach = direct(name, settings, bot, card, LEARNED_SEEDS)
    own = effect_of(report, card).effect
    agrees = abs(own.mean - worth) < math.hypot(own.reach, reach)
    tally.update(checked=1, agree=agrees, inside=own.low <= worth <= own.high)
    print(f"    {card:16}{own.mean:+.1%} ±{own.reach:.1%}, directly {worth:+.1%} ±{reach:.1%}")


def recheck(name: str, tally: Counter[str]) -> None:
    """Fix the card that is too strong, and playtest again."""
    card = next(iter(KNOWN[name]))
    settings = {f"cards.{n}": value for n, value in FIXES[name].items() if n.startswith(card)}
    report = kibitz.playtest(SOURCES[name], settings=settings, db="runs.db")
    own = effect_of(report, card)
    excess = f"{own.excess.mean:+.1%} ±{own.excess.reach:.1%}, limit {own.limit:.1%}"
    print(f"    After its fix, in {report.seconds:.0f} s, {card} is {own.verdict} ({excess})")
    check_worth(name, settings, report, card, tally)


def effect_of(report: kibitz.Playtest, card: str) -> Any:
    return next(each for each in report.effects[0].tags if each.tag == f"card:{card}")


def main(*wanted: str) -> None:
    tally, start = Counter[str](), Path.cwd()
    for name, run in ((name, run) for run in range(5) for name in RUNS if run <= RUNS[name]):
        if not wanted or any(each in f"{name} {run}" for each in wanted):
            with tempfile.TemporaryDirectory() as folder:
                os.environ["KIBITZ_CACHE"] = folder  # so that no bot has learned the game before
                os.chdir(folder)
                measure(name, run, tally)
                os.chdir(start)
    print(
        "Found: {large found} of {large} plants above 10 points, and {small found} of {small} "
        "smaller ones. Other cards flagged: {unplanted}. Of {checked} worths, {agree} agree with "
        "the direct experiment, and {inside} intervals hold its mean.".format_map(tally)
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
