"""`kibitz decks` finds the decks that are known to be best."""

import json

import pytest

import kibitz
from kibitz.jobs.decks.pairings import Referee

CLASH = {"fields": ["red", "blue"], "table": "cards", "bot": "random", "workers": 1}


def test_counters_share_the_metagame(game):
    settings = {"edge": 4, "red": "Moth", "blue": ["Lint"]}
    result = kibitz.decks(game("decks:Clash"), size=1, games=1500, settings=settings, **CLASH)
    shares = {deck.cards[0]: deck.share for deck in result.decks if deck.share}
    assert shares == pytest.approx(dict.fromkeys(["Rock", "Paper", "Blade"], 1 / 3), abs=0.12)
    places = {deck.cards[0]: place for place, deck in enumerate(result.decks)}
    assert result.decks[places["Paper"]].against[places["Rock"]].low > 0.6
    assert result.findings == [] and result.in_every_deck == [] and "Moth" in result.in_no_deck


def test_a_deck_with_no_counter_is_a_finding(game):
    class Lopsided(type(kibitz.load_game(game("decks:Clash")))):
        cards = ("Rock", "Anvil", "Moth", "Lint", "Ash")

    result = kibitz.decks(Lopsided(), size=2, games=3000, rounds=2, **CLASH)
    assert (result.decks[0].cards, result.decks[0].share) == (["Rock", "Anvil"], 1)
    assert [finding.kind for finding in result.findings] == ["dominant-deck"]
    assert result.in_every_deck == ["Rock", "Anvil"] and result.decks[0].score.low > 0.6
    assert "One deck beats everything" in kibitz.report(result.run).read_text("utf-8")


def test_a_solo_deck_takes_as_many_copies_as_help(game, cli):
    flags = "--deck bag --from gear --size 3 --copies 2 --bot random --games 800 --workers 1"
    command = "decks", game("decks:Pack"), *flags.split()
    best = json.loads(cli(*command, "--json").stdout)["decks"][0]
    assert best["cards"] == ["Lamp", "Rope", "Rope"] and best["share"] > 0.8
    assert "Lamp" in cli("export", "last").stdout.splitlines()[1]
    assert "Lamp, 2 Rope" in cli(*command).stdout


def test_it_learns_a_player_and_resumes_to_the_same_result(game, monkeypatch):
    options = CLASH | {"size": 2, "games": 100, "bot": "learned", "rounds": 1}
    whole, play = kibitz.decks(game("decks:Clash"), **options | {"workers": 2}), Referee.play

    def stop_at_the_end(self, doing, pairings):
        if doing.startswith("Confirming"):
            raise KeyboardInterrupt
        return play(self, doing, pairings)

    with monkeypatch.context() as patch:
        patch.setattr(Referee, "play", stop_at_the_end)
        stopped = kibitz.decks(game("decks:Clash"), **options)
    resumed = kibitz.decks(game("decks:Clash"), resume=True, **options)
    assert (stopped.status, resumed.status, resumed.run) == ("interrupted", "done", stopped.run)
    assert resumed.decks == whole.decks != stopped.decks


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"fields": ["red", "bleu"]}, "not 'bleu'. Did you mean 'blue'"),
        ({"fields": ["red", "edge"]}, "text or a list, not 'edge'"),
        ({"fields": ["red"]}, "has 2 seats. Give --deck once for each"),
        ({"table": "card"}, "no table 'card' for --from. Did you mean 'cards'"),
        ({"size": 8}, "8 cards with --copies 1 leave no choice"),
        ({"size": 3}, "(?s)at most two cards.*It had red=.*check --from, --size"),
        ({"size": 0}, "Say what a deck is"),
    ],
)
def test_bad_input_names_its_cause(game, change, words):
    with pytest.raises(kibitz.InputError, match=words):
        kibitz.decks(game("decks:Clash"), **CLASH | {"size": 2, "games": 50} | change)
