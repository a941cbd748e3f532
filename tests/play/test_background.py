import asyncio
import subprocess
import sys
import time
from concurrent.futures import wait

import pytest

import kibitz


def after(game, columns):
    state = game.setup(kibitz.Rng())
    for ply, column in enumerate(columns):
        state = game.apply(state, ply % 2, column, kibitz.Rng())
    return state


@pytest.mark.parametrize("bot", ["alphabeta:seconds=900", "mcts:seconds=900"])
def test_the_best_so_far_a_hurry_and_a_cancel(bot):
    with kibitz.Opponent("connect4", bot) as cpu:
        threat = after(cpu.game, [5, 3, 5, 3, 5])
        thinking = cpu.think(threat, 1)
        assert thinking.best in range(7)  # even while it is still compiling
        while thinking.best != 5 and not thinking.done():
            time.sleep(0.01)
        assert not thinking.done() and thinking.hurry() == thinking.result() == 5
        dropped = cpu.think(threat, 1)
        cpu.new_game("greedy")
        # This is answered only if both of the long searches have really stopped.
        assert cpu.think(after(cpu.game, [5, 3, 5, 3, 5, 3]), 0).result(timeout=200) == 5
        assert dropped.cancelled() and wait([dropped], timeout=0).done


def test_plain_rules_with_asyncio(game):
    async def frames(cpu, state):
        count, task = 0, asyncio.ensure_future(cpu.think(state, 0))
        while not task.done():
            count += 1
            await asyncio.sleep(0)
        return await task, count

    with kibitz.Opponent("duel", seed=1) as cpu:
        state = cpu.game.setup(kibitz.Rng())
        action, count = asyncio.run(frames(cpu, state))
        assert action in cpu.game.actions(state, 0) and count > 1


class Sleeper(kibitz.Bot):
    def choose(self, game, state, player, actions, rng):
        time.sleep(900)


def test_a_deadline_gives_an_answer_whatever_the_bot_does():
    with kibitz.Opponent("pig", Sleeper) as cpu:
        assert cpu.think(cpu.game.setup(kibitz.Rng()), 0, within=0.05).result(timeout=60) == "roll"


def test_errors_come_through_the_future(game, line_of):
    with pytest.raises(kibitz.InputError, match="no bot called"):
        kibitz.Opponent("pig", "mtcs")
    with kibitz.Opponent(game("solo:Crashes"), "alphabeta:depth=6") as cpu:
        state = cpu.game.start({"from": 8}, kibitz.Rng())
        with pytest.raises(kibitz.InputError, match="ZeroDivisionError") as caught:
            cpu.think(state, 0).result(timeout=60)
        assert line_of("solo-crash") in str(caught.value)


def test_a_program_can_end_in_the_middle_of_a_search():
    program = (
        "import kibitz; cpu = kibitz.Opponent('pig', 'mcts:seconds=900'); cpu.ready.result();"
        "cpu.think(cpu.game.setup(kibitz.Rng()), 0)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=100)
    assert (done.returncode, done.stderr) == (0, b"")
