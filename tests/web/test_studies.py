"""The pages of `learn`, `decks` and `levels`: on the site, on a phone and in a report."""

import pytest
from playwright.sync_api import expect

import kibitz


@pytest.fixture(scope="module")
def address(serving, studies):
    with serving(db=studies.db) as found:
        yield found


@pytest.fixture(params=["phone", "report"])
def visit(request, page, address, studies):
    """Opens a run's page, and gives a function that finds a panel by its title."""

    def panel(title):
        found = page.locator(".panel:visible", has=page.get_by_role("heading", name=title)).first
        found.scroll_into_view_if_needed()
        return found

    def open_run(result):
        if request.param == "report":
            page.goto(kibitz.report(result.run, db=studies.db).resolve().as_uri())
        else:
            page.set_viewport_size({"width": 375, "height": 667})
            page.goto(f"{address}runs/{result.run}")
        return panel

    yield open_run
    widths = page.evaluate("[document.documentElement.scrollWidth, innerWidth]")
    page.set_viewport_size({"width": 1280, "height": 720})
    assert widths[0] <= widths[1]


def test_the_learning_curve_and_the_bots_habits(visit, studies, sample):
    panel = visit(studies.learn)
    expect(panel("How the bot learned").locator(".point")).to_have_count(len(studies.learn.curve))
    expect(panel("Against others").locator(".ytick").last).to_be_visible()
    expect(panel("What the bot takes").locator("td").first).to_have_text(sample.cards[2])


def test_the_metagame_and_its_matchups(page, visit, studies, sample):
    panel, best = visit(studies.decks), studies.decks.decks[0]
    expect(page.locator(".finding")).to_contain_text("One deck beats everything")
    cells = panel("The best decks").locator("tbody tr").first.locator("td")
    expect(cells).to_have_text(["Deck 1", "100%", sample.cards[2]])
    expect(panel("Matchups").locator("svg").first).to_contain_text(f"{best.against[1].mean:.0%}")


def test_the_curve_of_levels_and_a_walls_move_limits(page, visit, studies, sample):
    panel, wall = visit(studies.levels), studies.levels.levels[4]
    expect(page.locator(".finding")).to_contain_text(f"Level {sample.image} is too hard")
    expect(panel("How hard is each level?").locator(".point").first).to_be_visible()
    limits = panel(f"Level {sample.image} with other limits")
    expect(limits.locator(".point")).to_have_count(len(wall.by_limit))
    expect(limits.locator(".annotation")).to_have_text("The curve")
    row = panel("Every level").locator("tbody tr").nth(4).locator("td")
    expect(row.first).to_have_text(sample.image)
    expect(row.nth(1)).to_have_text(f"{wall.pass_rate:.1%}")
