import pytest

import kibitz


class Moves(kibitz.Tracker):
    def __init__(self):
        self.squares = []

    def on_action(self, game, before, player, action, after):
        self.squares.append(action)

    def report(self, game, state, outcome):
        marked = [square for square, mark in enumerate(state.squares) if mark != "."]
        return {"squares": self.squares, "missed": len(marked) - len(self.squares)}


class Watch(kibitz.Observer):
    def __init__(self):
        self.ticks = self.actions = 0

    def on_tick(self, game, state, log):
        if not self.ticks:
            log.track(Moves())
        self.ticks += 1

    def on_action(self, game, before, player, action, after, log):
        assert before.squares[action] == "." != after.squares[action]
        self.actions += 1

    def on_end(self, game, state, outcome, log):
        log.emit("end", ticks=self.ticks, actions=self.actions, score=outcome[0])
        state.squares[0] = state.squares[0].lower()


def explore(tester, **options):
    options = {"games": 1, "ticks": 1000, "frontier": 1000} | options
    report = kibitz.playtest("tictactoe", testers=[tester], observers=[Watch], **options)
    return [result["fields"]["squares"] for result in report.results("Moves")]


@pytest.mark.parametrize("players", [{"bots": ["random"]}, {"testers": ["random"], "ticks": 30}])
def test_observers_see_every_step_of_their_own_branch(players):
    report = kibitz.playtest("tictactoe", games=30, observers=[Watch()], **players)
    (stage,), ends = report.stages, [result["fields"] for result in report.results("end")]
    assert len(ends) == stage.results["end"].count >= 30
    assert all(end["ticks"] == end["actions"] for end in ends)
    assert {result["fields"]["missed"] for result in report.results("Moves")} == {0}
    assert stage.results["end"].fields["score"].mean == pytest.approx(stage.seats[0].score)
    assert stage.results["end"].fields["actions"].mean == pytest.approx(stage.length.mean)


def test_random_k_tries_k_actions_of_each_state():
    lines = explore("random:k=2")
    assert len({line[0] for line in lines}) == 2 and len({tuple(line[:3]) for line in lines}) == 8


def test_best_k_follows_the_weights():
    lines = explore(kibitz.BestTester(lambda game, state, player, action: -action, k=1))
    assert lines == [[0, 1, 2, 3, 4, 5, 6]]


def test_a_weight_function_can_be_named_on_the_command_line(tmp_path):
    (tmp_path / "weights.py").write_text("def high(game, state, player, action): return action")
    assert explore("best:k=1,weight=weights.py:high") == [[8, 7, 6, 5, 4, 3, 2]]


def test_least_tried_evens_out_the_tags(game):
    spec = game("faulty:HasDeadContent")
    (stage,) = kibitz.playtest(spec, games=1, testers=["least-tried:k=1"]).stages
    used = [stage.tags[f"move:{move}"].used for move in ("walk", "run", "leap")]
    assert max(used) - min(used) <= 2


def test_a_users_tester():
    class Corners(kibitz.Tester):
        def pick(self, game, state, player, actions, rng):
            return [square for square in actions if square in (0, 8)]

    assert {tuple(line[:2]) for line in explore(Corners)} == {(0, 8), (8, 0)}


def test_the_tick_budget_and_the_frontier_bound_the_work():
    assert len(explore("all", ticks=1)) == 9
    assert len(explore("all", ticks=1, frontier=3)) == 3


class Clumsy(kibitz.Observer, kibitz.Bot):
    def on_tick(self, game, state, log):
        raise KeyError("oops")

    def choose(self, game, state, player, actions, rng):
        raise KeyError("oops")


class Dithering(kibitz.Bot):
    def choose(self, game, state, player, actions, rng):
        while game.actions(state, player):
            pass


class Lawless(kibitz.Bot):
    def choose(self, game, state, player, actions, rng):
        return 99


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observers": [Clumsy]}, r"An observer failed. .*testers.py:\d+: KeyError"),
        ({"bots": [Clumsy]}, r"The bot Clumsy failed. .*testers.py:\d+: KeyError"),
        ({"bots": [Dithering], "hang_seconds": 0.1}, "the bot Dithering is stuck"),
        ({"bots": [Lawless]}, "chose 99"),
        ({"testers": [kibitz.BestTester(lambda *_: 1 / 0)]}, "A tester failed"),
    ],
)
def test_a_broken_helper_is_not_blamed_on_the_game(options, message):
    with pytest.raises(kibitz.InputError, match=message):
        kibitz.playtest("tictactoe", games=1, **options)
