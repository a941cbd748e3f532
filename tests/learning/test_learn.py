import json
from pathlib import Path

import pytest

import kibitz
from kibitz.jobs.playtest import runner
from kibitz.simulate.learning import cache, learner
from kibitz.simulate.learning.curve import Point, in_brief
from kibitz.stats import Estimate


def test_any_number_of_workers_and_a_stop_on_the_way_give_one_bot(monkeypatch):
    options = {"games": 120, "settings": {"life": 8}}
    kibitz.learn("duel", out="one.bot", workers=1, **options)

    def stop(doing, games, share):
        if doing.startswith("Learning") and games > 60:
            raise KeyboardInterrupt

    monkeypatch.setattr(learner, "_SAVE_SECONDS", 0)
    stopped = kibitz.learn("duel", out="two.bot", workers=2, on_progress=stop, **options)
    assert stopped.status == "interrupted" and 60 < stopped.games < 120
    assert kibitz.think("duel", "two.bot").action
    partial = Path("two.bot").read_bytes()

    counts = []
    on_progress = lambda doing, games, _: doing.startswith("Learning") and counts.append(games)  # noqa: E731
    resumed = kibitz.learn("duel", out="two.bot", resume=True, on_progress=on_progress, **options)
    assert (resumed.run, resumed.status) == (stopped.run, "done") and min(counts) > 60
    assert Path("two.bot").read_bytes() == Path("one.bot").read_bytes() != partial

    again = kibitz.learn("duel", out="two.bot", seed=1, workers=1, on_progress=stop, **options)
    assert again.file == "two.partial.bot"
    assert Path("two.bot").read_bytes() == Path("one.bot").read_bytes()


def test_it_never_replaces_a_file_of_the_users():
    Path("notes.bot").write_text("my notes")
    with pytest.raises(kibitz.InputError, match="left alone"):
        kibitz.learn("pig", games=5, out="notes.bot", workers=1)
    assert Path("notes.bot").read_text() == "my notes"


def changed(**fields):
    return lambda text: json.dumps(json.loads(text) | fields)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: text[:-900] + text[-900:].swapcase()[:800] + text[-100:], "is damaged"),
        (changed(inputs=["one"]), "is damaged"),
        (changed(layout={"sees": "os.system"}), "is damaged.*sees"),
        (changed(version=2), "version 2.*Upgrade"),
        (changed(format="other"), "is not a learned bot"),
        (changed(game="Pig"), "learned Pig, not TicTacToe"),
    ],
)
def test_a_bad_file_gets_a_clear_error(tictactoe_bot, damage, message):
    Path("bad.bot").write_text(damage(Path(tictactoe_bot.file).read_text()))
    with pytest.raises(kibitz.InputError, match=message):
        kibitz.load_bot("tictactoe", "bad.bot")


def test_a_file_that_an_editor_has_saved_again_plays_the_same(tictactoe_bot):
    text = json.dumps(json.loads(Path(tictactoe_bot.file).read_text()), indent=1)
    Path("saved, again.bot").write_text(text, "utf-16", newline="\r\n")
    first, second = (kibitz.think("tictactoe", b) for b in (tictactoe_bot.file, "saved, again.bot"))
    assert first.options == second.options and first.options[0].traits


def test_it_takes_a_win_in_one_at_any_skill(tictactoe_bot):
    bot, moves = f"{tictactoe_bot.file}:skill=0", ["1", "4", "2", "5"]
    assert {kibitz.think("tictactoe", bot, moves=moves, seed=n).action for n in range(8)} == {"3"}


def test_levels_come_from_it_and_keep_their_own_copy(tictactoe_bot):
    Path("bots").mkdir()
    options = {"levels": 2, "games": 60, "opening": 1, "workers": 1}
    ladder = kibitz.calibrate("tictactoe", tictactoe_bot.file, out="bots/cpu.toml", **options)
    assert ladder.levels[1].score > 0.6 and 'model = "cpu.bot"' in Path("bots/cpu.toml").read_text()
    shipped = kibitz.ship("tictactoe", "bots/cpu.toml")
    sources = ("bots/cpu.toml:level=1", f"{shipped}:level=1")
    moves = [[kibitz.think("tictactoe", bot, seed=n).action for n in range(9)] for bot in sources]
    assert moves[0] == moves[1] and len(set(moves[0])) > 2


def test_its_run_has_a_report_and_an_export(tictactoe_bot):
    db = Path(tictactoe_bot.file).with_name("runs.db")
    assert "How the bot learned" in kibitz.report(1, out="r.html", db=db).read_text("utf-8")
    assert "curve.csv" in [file.name for file in kibitz.export(1, out="tables", db=db)]


def test_learned_trains_once_and_starts_from_the_last_bot_after_a_change(game, monkeypatch):
    starts, real = [], learner.Learner.learn

    def learn(self, budget, show):
        starts.append((self.is_warm, budget.seconds))
        return real(self, learner.Budget(games=1000), show)

    monkeypatch.setattr(learner.Learner, "learn", learn)
    spec, options = game("learnable:NameTheColour"), {"games": 60, "workers": 1}
    assert kibitz.match(spec, ["learned", "random"], **options).bots[0].score > 0.9
    assert kibitz.think(spec, "mcts:model=learned,sims=5").action
    assert starts == [(False, cache.FIRST_SECONDS)]
    changed = kibitz.playtest(spec, bots=["learned"], settings={"shift": 1}, **options)
    assert starts[1:] == [(True, cache.FIRST_SECONDS / 10)]
    assert changed.stages[0].players == ["learned"] and changed.seats[0].score > 0.9


def test_a_default_playtest_reports_skilled_play_and_what_only_that_reaches(game, monkeypatch):
    real = learner.Learner.learn
    monkeypatch.setattr(runner, "DEFAULT_SECONDS", 1.0)
    monkeypatch.setattr("kibitz.jobs.playtest.player._SETTLED_GAMES", 50)
    monkeypatch.setattr("kibitz.jobs.playtest.player._CONTEST_GAMES", 20)
    monkeypatch.setattr(
        learner.Learner, "learn", lambda self, _, show: real(self, learner.Budget(1500), show)
    )
    report = kibitz.playtest(game("learnable:Climb"), workers=1)
    assert report.player.name == "learned" and report.seats[0].win_rate > 0.9
    assert report.player.beats_random
    assert [stage.title for stage in report.stages[:2]] == ["learned play", "random play"]
    assert report.stages[1].seats[0].win_rate < 0.01 and report.findings == []
    assert "Kibitz trained a bot on 1,500 games" in kibitz.report(1).read_text("utf-8")

    resumed = kibitz.playtest(game("learnable:Climb"), workers=1, resume=True)
    assert (resumed.run, resumed.stages[0]) == (1, report.stages[0])

    (crash,) = kibitz.playtest(game("learnable:BreaksAtTheTop"), workers=1).findings
    assert "the top step gives way" in crash.message
    assert kibitz.replay(crash.replay, game=game("learnable:BreaksAtTheTop")).error.kind == "crash"


def test_a_stored_bot_of_version_1_still_rates_its_moves_the_same():
    """If this fails, inputs are named or weighed otherwise, which needs a new version."""
    thought = kibitz.think("pig", Path(__file__).with_name("pig-1.bot"), moves=["roll"], seed=3)
    values = {each.action: each.value for each in thought.options}
    assert values == pytest.approx({"roll": 0.50525, "hold": 0.40581}, abs=1e-4)


def test_progress_against_rivals_is_told_as_a_score():
    points = [Point(100, Estimate(100, 0.5, None, None), 0, rating) for rating in (0, 191)]
    assert in_brief(points) == "▁█ about 75% against its first self"
