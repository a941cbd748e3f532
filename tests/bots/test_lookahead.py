import functools
from dataclasses import dataclass

import pytest

import kibitz
from kibitz import WAIT, Rng


@dataclass(frozen=True)
class Maze(kibitz.Game):
    """A random game with transpositions, extra turns, interrupts and several kinds of ending."""

    seed: int
    players = 2

    def setup(self, rng):
        return 0, 0

    @functools.cache  # noqa: B019
    def node(self, state):
        rng = Rng(self.seed * 1000 + state[0] * 20 + state[1])
        if state[0] == 7 or (state[0] > 1 and rng.random() < 0.15):
            return rng.choice([0, 0.25, 0.5, 0.5, 1])
        mover, exits = rng.randrange(2), rng.sample(range(8), 4)
        others = [exits[3], WAIT] if rng.random() < 0.2 else []
        return {mover: exits[: rng.randint(1, 3)], 1 - mover: others}

    def actions(self, state, player):
        return self.node(state)[player]

    def apply(self, state, player, action, rng):
        return state[0] + 1, action

    def outcome(self, state):
        node = self.node(state)
        return None if isinstance(node, dict) else [node, 1 - node]

    def features(self, state, player):
        return {"noise": Rng(state[0] * 9 + state[1]).random() * (1 - 2 * player)}

    @functools.cache  # noqa: B019
    def minimax(self, state, depth, waited=False):
        """Seat 0's value, with no pruning."""
        if self.outcome(state):
            return self.node(state)
        if depth == 0:
            lead = 2 * self.features(state, 0)["noise"]
            return 0.5 + 0.499 * lead / (abs(lead) + 20)
        node = self.node(state)
        (free,) = [seat for seat in node if WAIT in node[seat]] or [None]
        asked = (
            free
            if free is not None and not waited
            else max(node, key=lambda s: s != free and len(node[s]))
        )
        values = [
            self.minimax(state, depth - 1, True)
            if a == WAIT
            else self.minimax((state[0] + 1, a), depth - 1)
            for a in node[asked]
        ]
        return (max, min)[asked](values)


@pytest.mark.parametrize("depth", [1, 2, 3, 4, 5, 15])
def test_alphabeta_agrees_with_plain_minimax(depth):
    exact = 0
    for seed in range(120):
        game = Maze(seed)
        if not any(WAIT in actions for actions in game.node((0, 0)).values()):
            thought = kibitz.think(game, f"alphabeta:depth={depth}", top=0)
            value = 1 - thought.value if thought.seat else thought.value
            assert value == pytest.approx(game.minimax((0, 0), depth)), seed
            assert not thought.exact or value == pytest.approx(game.minimax((0, 0), 15))
            exact += thought.exact
    assert exact > 80 if depth == 15 else exact < 80


def test_a_beam_claims_only_what_it_has_proved():
    claims = 0
    for seed in range(200):
        thought = kibitz.think(game := Maze(seed), "beam:depth=15,width=2", top=0)
        if thought.exact and not any(WAIT in actions for actions in game.node((0, 0)).values()):
            claims += 1
            assert abs(thought.seat - thought.value) == game.minimax((0, 0), 15)
    assert 10 < claims < 150


class Chart(kibitz.Game):
    """States are names. Each has its mover and next states, or its scores."""

    def __init__(self, chart, worth=()):
        self.chart, self.worth = chart, worth

    def setup(self, rng):
        return "start"

    def actions(self, state, player):
        mover, *exits = self.chart[state]
        return exits if player == mover else []

    def apply(self, state, player, action, rng):
        return ("won" if rng.random() < 0.97 else "lost") if action == "gamble" else action

    def outcome(self, state):
        return {"won": [1, 0], "lost": [0, 1]}.get(state)

    def features(self, state, player):
        return {"shine": float(state in self.worth and player == 0)}


def choices(game, bot):
    return {kibitz.think(game, bot, seed=seed, top=0).action for seed in range(12)}


def test_a_refuted_favourite_gives_way_to_an_untried_action():
    chart = {
        "start": [0, "bait", "dull"],
        "bait": [1, "hook"],
        "hook": [1, "lost"],
        "dull": [1, "dull"],
    }
    game = Chart(chart, {"bait", "hook"})
    assert choices(game, "beam:depth=6,width=1") == choices(game, "alphabeta:nodes=11") == {"dull"}


def test_a_sure_win_beats_a_gamble_that_won_every_sample():
    assert choices(Chart({"start": [0, "gamble", "won"]}), "greedy") == {"won"}


class Nim(kibitz.Game):
    def setup(self, rng):
        return 17, 0

    def actions(self, state, player):
        return [take for take in (1, 2, 3) if take <= state[0] and player == state[1]]

    def apply(self, state, player, action, rng):
        return state[0] - action, 1 - player

    def outcome(self, state):
        return None if state[0] else [state[1], 1 - state[1]]

    def key(self, state):
        return state[0]


def test_a_key_need_not_say_whose_move_it_is():
    thought = kibitz.think(Nim, "alphabeta")
    assert (thought.action, thought.value, thought.exact) == ("1", 1, True)


def test_alphabeta_never_loses_at_tictactoe():
    game = kibitz.load_game("tictactoe")

    @functools.cache
    def worst(squares, seat):
        state = game.setup(Rng())
        for ply, square in enumerate(squares):
            state = game.apply(state, ply % 2, square, Rng())
        if outcome := game.outcome(state):
            return outcome[seat]
        options = game.actions(state, state.turn)
        if state.turn == seat:
            options = [bot.choose(game, state, seat, options, Rng(len(squares)))]
        return min(worst((*squares, square), seat) for square in options)

    bot = kibitz.load_bot(game, "alphabeta")
    assert worst((), 0) == worst((), 1) == 0.5


def test_samples_of_a_die_are_even():
    game = kibitz.load_game("pig", {"goal": 6, "players": 1})
    state = game.setup(Rng())
    state.pot = 2  # a roll of 4, 5 or 6 can then be banked for a win
    for seed in range(5):
        thought = kibitz.think(game, "alphabeta:depth=2", state=state, seed=seed)
        assert (thought.action, thought.value, thought.exact) == ("roll", 0.75, False)


@pytest.mark.parametrize("name", ["GuessTheCard", "GuessTheDie"])
def test_looking_ahead_sees_no_secret(game, name):
    result = kibitz.match(game(f"guessing:{name}"), ["alphabeta", "greedy"], games=1200, workers=1)
    assert [bot.score for bot in result.bots] == pytest.approx([0.25, 0.25], abs=0.055)


def test_alphabeta_refuses_three_sides_but_not_two_teams(game):
    with pytest.raises(kibitz.InputError, match=r"this game has 3\. Use mcts or beam"):
        kibitz.think(game("fair:Snatch"), "alphabeta")
    for name, bot in (("Snatch", "beam"), ("Partners", "alphabeta:depth=3"), ("Roshambo", "beam")):
        assert kibitz.match(game(f"fair:{name}"), [bot, "random"], games=6, workers=1).games == 6


@pytest.mark.parametrize(
    ("name", "bot"),
    [
        ("connect4", "alphabeta:nodes=30000"),
        ("gridiron", "coach:nodes=3000"),
        ("keeps", "captain:redeals=2,depth=3"),
        ("keeps", "mcts:sims=40,depth=4"),
    ],
)
def test_compiled_and_interpreted_searches_agree(name, bot):
    moves = ["pick scramble"] * 2 * (name == "gridiron")
    first, second = (
        kibitz.think(name, bot, moves=moves, interpreted=way).to_json() | {"seconds": 0}
        for way in (False, True)
    )
    assert first == second and first["nodes"] >= 40


@pytest.mark.parametrize("search", ["alphabeta", "beam", "greedy", "mcts"])
@pytest.mark.parametrize("budget", ["nodes=1", "depth=1", "seconds=0.000001"])
def test_the_least_budget_still_gives_a_legal_answer(search, budget):
    assert kibitz.think("tictactoe", f"{search}:{budget}", moves=["5"]).action in "12346789"


def test_the_weakest_level_errs_plausibly():
    game = kibitz.load_game("connect4")

    def picks(moves):
        bot = kibitz.load_bot(game, "cpu:skill=0")
        return [kibitz.think(game, bot, moves=moves, seed=n, top=0).action for n in range(200)]

    assert set(picks([*"121212"])) == {"1"}  # it never overlooks a win
    openings = picks([])
    assert 2 * openings.count("1") < openings.count("4") < 150
