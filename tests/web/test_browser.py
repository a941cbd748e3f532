"""The pages in headless Chromium. Any console error or outside request fails a test."""

import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect, sync_playwright

import kibitz

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser.new_page(reduced_motion="reduce")
        browser.close()


@pytest.fixture
def page(tab, address):
    problems = []
    listeners = {
        "console": lambda entry: entry.type == "error" and problems.append(entry.text),
        "pageerror": lambda error: problems.append(error.message),
        "request": lambda request: (
            request.url.startswith((address, "file:", "data:")) or problems.append(request.url)
        ),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    assert tab.evaluate("window.ran") is None
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert problems == []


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
