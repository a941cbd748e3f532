"""The pages of runs, replays and play, in a browser."""

import re
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import expect

import kibitz

HANDS = """
import kibitz

class Hands(kibitz.Game):
    def setup(self, rng):
        cards = [f"card-{number}" for number in rng.sample(range(12), 12)]
        return {"hands": [cards[:3], cards[3:6]], "deck": cards[6:], "played": []}

    def actions(self, state, player):
        return [*state["hands"][player]] * (len(state["played"]) % 2 == player)

    def apply(self, state, player, action, rng):
        state["hands"][player].remove(action)
        state["played"].append(action)
        return state

    def outcome(self, state):
        return None if state["hands"][1] else [1, 0]
"""


def part(page, name):
    return page.locator(f'[data-part="{name}"]')


def panel(page, title):
    found = page.locator(".panel:visible", has=page.get_by_role("heading", name=title)).first
    found.scroll_into_view_if_needed()
    return found


def column(box, number):
    return box.locator(f"tbody td:nth-child({number})")


def test_from_a_finding_to_its_replay(page, address, sample):
    page.goto(address)
    page.locator(f'a[href="/runs/{sample.broken.run}"]').click()
    worst = page.locator(".finding").first
    expect(worst).to_contain_text("The game crashes")
    expect(worst.locator("pre")).to_contain_text(f"ValueError: {sample.script}")
    worst.get_by_role("link", name="Watch the replay").click()
    expect(part(page, "ending")).to_contain_text(sample.script)
    expect(part(page, "place")).to_have_text("Move 3 of 3")
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    expect(part(page, "place")).to_have_text("Move 1 of 3")
    expect(part(page, "changes")).to_contain_text("gains =1+1")
    secrets = page.locator(".counter", has_text="secrets").locator("b")
    own, other = secrets.all_inner_texts()
    part(page, "view").select_option("Seat 0's view")
    expect(secrets).to_have_text([own, "?"])
    assert len(other) == 6 and other not in page.locator(".viewer").inner_text()
    part(page, "bots").select_option("random")  # one that searched would meet the crash
    part(page, "ask").click()
    expect(part(page, "reasons")).to_contain_text("It chooses")


def test_charts_keep_names_as_text_and_filter_by_role(page, address, sample):
    page.goto(f"{address}runs/{sample.tilted.run}")
    roles = panel(page, "Is a role favoured?")
    expect(roles.locator(".ytick")).to_have_count(2)
    assert sorted(roles.locator(".ytick").all_text_contents()) == ["<b>Bold</b>", "@SUM(A1)"]
    expect(roles.locator("summary")).to_contain_text("400 games")
    page.get_by_label("Role", exact=False).and_(page.locator("select")).select_option("<b>Bold</b>")
    expect(page.get_by_role("heading", name="Is a role favoured?")).to_be_hidden()
    seats = panel(page, "<b>Bold</b> from each seat")
    seats.locator("summary").click()
    scores = sample.tilted.stages[0].by_role["<b>Bold</b>"].seats.values()
    expect(column(seats, 2)).to_have_text([f"{score.mean:.1%}" for score in scores])


def test_two_runs_and_their_trend(page, address, sample):
    page.goto(f"{address}runs/{sample.tilted.run}")
    page.locator(".actions").get_by_role("link", name="Compare").click()
    expect(page.locator("section.went")).to_contain_text("The game crashes")
    expect(page.locator("section.appeared")).to_contain_text("Seat 0 has an advantage")
    expect(page.get_by_text("lead: 0 → 2")).to_be_visible()
    expect(panel(page, "Is a seat favoured?").locator(".point")).to_have_count(4)
    page.get_by_role("link", name="Trend").click()
    scores = [f"{run.seats[0].score:.1%}" for run in (sample.broken, sample.tilted)]
    assert column(panel(page, "Seat 0"), 2).all_text_contents()[:2] == scores


def test_charting_a_custom_result(page, address, sample):
    page.goto(f"{address}runs/{sample.tilted.run}/results")
    with page.expect_navigation():
        page.get_by_label("Show").select_option("points")
    box = panel(page, "Points, for each card")
    expect(box.locator(".ytick")).to_have_text(sample.cards[::-1])
    assert box.locator("svg a").count() == 0
    expect(column(box, 2)).to_have_text(["3", "2", "1"])
    for _ in range(2):
        box.get_by_role("button", name="Average points").click()
    expect(column(box, 1)).to_have_text(sample.cards)


def test_a_field_that_alternates_is_on_offer(page, serving, sample):
    turns = sample.game.replace(":Awkward", ":Turns")
    kibitz.playtest(sample.game, games=1000, observers=[turns], balance=False, db="turns.db")
    with serving(db="turns.db") as address:
        page.goto(f"{address}runs/1/results?name=turn&field=side")
        offered = page.get_by_label("Show").locator("option").all_text_contents()
        assert sorted(offered) == ["drew", "paid", "side"]
        expect(page.locator("#answer")).to_contain_text(re.compile("red.*blue|blue.*red", re.S))
        page.goto("about:blank")


def test_playing_a_game_to_its_end(page, address):
    page.goto(f"{address}play/tictactoe")
    page.get_by_label("Bot", exact=False).first.select_option("alphabeta:seconds=1")
    page.get_by_role("button", name="New game").click()
    status = part(page, "status")
    for turn in range(1, 6):
        expect(status.get_by_text("Your move").or_(status.get_by_text("Step back"))).to_be_visible()
        if part(page, "ending").is_visible():
            break
        page.locator(".cell.live").first.click()
        expect(page.locator(".cell", has_text="X")).to_have_count(turn)
    expect(part(page, "ending")).to_have_text("You lose.")
    expect(part(page, "reasons")).to_contain_text("With best play it scores exactly 100%")


def test_a_card_and_then_a_pile_make_a_move(page, address):
    page.goto(f"{address}play/freecell")
    page.get_by_label("Seed").fill("1")
    page.get_by_role("button", name="New game").click()
    page.locator(".card.live").first.wait_for()
    moves = page.locator(".move").all_inner_texts()
    name, _, _, _, _, *goal = next(move for move in moves if " to pile" in move).split()
    page.locator(f'.card[data-move="{name}"]').click(position={"x": 8, "y": 8})
    expect(page.locator(".move")).to_have_text([move for move in moves if move.startswith(name)])
    page.locator(f'.pile[data-move="to {" ".join(goal)}"] .card').last.click()
    expect(part(page, "log")).to_contain_text(re.compile(rf"{name} from .* to {' '.join(goal)}"))


def test_stepping_through_a_solution(page, address, sample):
    page.goto(f"{address}runs/{sample.pack.run}")
    page.get_by_role("link", name="Step through").first.click()
    expect(page.locator(".grid")).to_be_visible()
    page.keyboard.press("End")
    expect(part(page, "ending")).to_have_text("The game is won.")


def test_the_list_follows_a_run_under_way(page, address, sample):
    seen = threading.Event()

    def hold(doing, count, share):
        if count:
            seen.wait(60)

    page.goto(address)
    options = {"games": 50, "balance": False, "workers": 1, "on_progress": hold}
    with ThreadPoolExecutor() as threads:
        threads.submit(kibitz.playtest, "tictactoe", db=sample.db, **options)
        newest = page.locator(".runs li").first
        try:
            expect(newest).to_contain_text(re.compile(r"random play: \d+ so far, \d+%"))
        finally:
            seen.set()
    expect(newest).to_contain_text("in 50 games")


def test_the_report_works_from_a_file(page, sample):
    file = kibitz.report(sample.broken.run, game=sample.game, db=sample.db).resolve()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    expect(panel(page, "Is a seat favoured?").locator(".point")).to_have_count(2)
    expect(panel(page, "Points, for each card").locator(".ytick")).to_have_text(sample.cards[::-1])
    page.get_by_role("link", name="Watch the replay").click()
    expect(part(page, "ending")).to_contain_text(sample.script)
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".pile", has_text="played").locator(".card")).to_have_text(["=1+1"] * 2)
    assert requests == [file.as_uri()]


def start_game(page, address, game, seat="0"):
    page.goto(f"{address}play/{game}")
    page.get_by_label("Bot", exact=False).first.select_option("random")
    page.locator('select[name="seat"]').select_option(seat)
    page.get_by_label("Seed").fill("1")
    page.get_by_role("button", name="New game").click()


def test_a_game_survives_a_reload_a_lost_answer_and_a_stray_click(page, address):
    start_game(page, address, "tictactoe")
    marks, cells = page.locator(".cell", has_text=re.compile("[XO]")), page.locator(".cell")
    page.locator(".cell.live").first.click()
    expect(part(page, "told")).to_have_text(re.compile(r"Seat 1 \S+"))
    expect(page.locator(".cell.changed")).to_have_text("O")
    board = cells.all_inner_texts()
    page.reload()
    expect(part(page, "status")).to_contain_text("Your move")
    assert cells.all_inner_texts() == board

    page.route("**/step", lambda route: (route.fetch(), route.abort()), times=1)
    page.locator(".cell.live").first.click()
    expect(marks).to_have_count(4)
    page.problems.clear()
    expect(part(page, "status")).to_contain_text("Your move")
    part(page, "undo").click()
    expect(marks).to_have_count(2)
    assert cells.all_inner_texts() == board
    part(page, "undo").click()
    expect(marks).to_have_count(0)
    expect(part(page, "undo")).to_be_hidden()


def test_two_bots_can_be_paused(page, address):
    start_game(page, address, "pig", seat="")
    part(page, "pause").click()
    expect(part(page, "status")).to_have_text("Paused")
    moves = part(page, "log").locator("li").count()
    page.wait_for_timeout(800)
    assert part(page, "log").locator("li").count() == moves
    part(page, "resume").click()
    expect(part(page, "log").locator("li").nth(moves)).to_be_attached()


def test_a_new_game_has_the_edited_rules(page, serving):
    rules = Path(__file__).with_name("spells.py").read_text("utf-8")
    Path("edited.py").write_text(rules, "utf-8")
    with serving("edited.py") as address:
        start_game(page, address, "spells")
        expect(page.locator(".move")).to_have_count(2)
        Path("edited.py").write_text(rules.replace("(NAMES, 2)", "(NAMES, 3)"), "utf-8")
        page.get_by_role("button", name="New game").click()
        expect(page.locator(".move")).to_have_count(3)
        page.goto("about:blank")


def test_a_phone_shows_the_board_and_its_moves_together(page, address, sample):
    page.set_viewport_size({"width": 375, "height": 667})
    try:
        start_game(page, address, "tictactoe")
        expect(page.locator(".move").first).to_be_in_viewport(ratio=1)
        expect(page.locator(".grid")).to_be_in_viewport(ratio=1)
        board, moves = (page.locator(each).bounding_box() for each in (".grid", ".choices"))
        assert board["y"] + board["height"] <= moves["y"]
        for path in (
            "",
            f"runs/{sample.tilted.run}",
            "compare",
            f"runs/{sample.tilted.run}/cards/0",
        ):
            page.goto(address + path)
            assert page.evaluate("document.documentElement.scrollWidth") == 375, path
    finally:
        page.set_viewport_size({"width": 1280, "height": 720})


def test_menus_agree_with_the_page_after_back(page, address, sample):
    page.goto(f"{address}runs/{sample.tilted.run}/results?field=points")
    with page.expect_navigation():
        page.get_by_label("Show").select_option("first")
    page.go_back()
    expect(page.locator(".panel h3")).to_have_text("Points")
    expect(page.get_by_label("Show")).to_have_value("points")


def test_a_chart_is_saved_and_a_page_printed_whole(page, address, sample):
    page.goto(f"{address}runs/{sample.tilted.run}")
    with page.expect_download() as saved:
        panel(page, "Is a seat favoured?").get_by_role("button", name="Save image").click()
    image = Path(saved.value.path()).read_bytes()
    assert saved.value.suggested_filename == "Is a seat favoured.png"
    assert image[1:4] == b"PNG" and min(struct.unpack(">II", image[16:24])) > 300

    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    cropped = """() => {
        document.querySelector("main").style.width = "400px";
        const every = [...document.querySelectorAll(".chart, .scroll")];
        const boxes = every.filter((box) => box.checkVisibility());
        const isCut = (box) => box.scrollWidth > box.clientWidth + 1
            || box.scrollHeight > box.clientHeight + 1 || box.matches(".chart:not(:has(svg))");
        return [boxes.length, boxes.filter(isCut).length];
    }"""
    page.emulate_media(media="print")
    try:
        count, cut = page.evaluate(cropped)
    finally:
        page.emulate_media(media="screen")
    assert count > 5 and cut == 0


def test_a_game_with_no_drawing_shows_no_card_of_the_bots(page, serving):
    Path("hands.py").write_text(HANDS, "utf-8")
    with serving("hands.py") as address:
        start_game(page, address, "hands")
        for left in (3, 2, 1):
            expect(page.locator(".move")).to_have_count(left)
            own = page.locator(".move").all_inner_texts()
            shown = {*re.findall(r"card-\d+", page.content())}
            assert shown >= {*own} and len(shown) == left + 2 * (3 - left)  # and those played
            page.locator(".move").first.click()
        page.goto("about:blank")


def test_a_close_goal_says_how_to_settle_it(page, address, sample):
    options = {"games": 60, "goals": ["seats=48..52%"], "balance": False, "workers": 1}
    page.goto(f"{address}runs/{kibitz.playtest(sample.game, db=sample.db, **options).run}")
    expect(page.locator(".finding")).to_contain_text(re.compile("too close to call.*To settle it"))


def test_a_metric_is_offered_beside_kibitzs_figure_of_that_name(page, address, spells):
    page.goto(f"{address}runs/{spells.report.run}/results?name=(games)")
    fields = page.get_by_label("Show").locator("option").all_inner_texts()
    assert {"actions", "metric actions", "length"} <= {*fields}
