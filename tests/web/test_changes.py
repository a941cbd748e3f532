"""From a card that is too strong to its page, a change, and before and after."""

import csv
import re
import shutil
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import httpx
import pytest
from playwright.sync_api import expect

import kibitz
from kibitz.jobs.playtest.readings import readings
from kibitz.jobs.reports import grouping
from kibitz.jobs.reports.columns import columns_of
from kibitz.jobs.reports.export import tables_of
from kibitz.jobs.reports.run_reader import read_run


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, timeout=60, trust_env=False) as opened:
        yield opened


def test_a_fix_is_tried_with_one_click(page, address, spells):
    (finding,) = spells.report.findings
    fix = finding.fixes[0]
    assert (fix.name, fix.before, fix.after) == (spells.power, 12, 6)
    page.goto(f"{address}runs/{spells.report.run}")
    expect(page.locator("section h2").first).to_have_text("Tier list")
    row = page.locator("#tier-list tbody tr:visible").first
    expect(row.locator("td").first).to_have_text(spells.strong)
    row.locator("td").first.scroll_into_view_if_needed()
    expect(row.get_by_text("too strong")).to_be_in_viewport()
    page.get_by_role("button", name="Try power 6").click()
    expect(page.locator(".edits")).to_contain_text(f"Set {spells.power} to 6.")
    cells = page.locator("#changed-cards .table-panel td")
    expect(cells.nth(2)).to_have_text("too strong")
    before, after = (float(cells.nth(at).inner_text()) for at in (3, 9))
    assert before > after + 10

    page.goto(f"{address}runs/{spells.report.run}")  # from the older run too, it comes first
    page.locator(".actions").get_by_role("link", name="Compare").click()
    expect(page.locator('select[name="before"]')).to_have_value(str(spells.report.run))


def test_a_cards_page_has_its_numbers_a_game_and_a_form(page, address, spells):
    page.goto(f"{address}runs/{spells.report.run}")
    page.get_by_role("link", name="See why").click()
    expect(page.locator("h1")).to_have_text(spells.strong)
    expect(page.locator("tr", has_text="power").locator("td")).to_have_text(
        ["power", "12", "3", "3 to 3"]
    )
    page.get_by_role("link", name="Watch a game").click()
    story = page.locator(".notice").inner_text()
    assert re.search(r"and (wins|scores 50%)\. .* without it, seat \d (loses|scores 50%)", story)
    expect(page.locator('[aria-current="step"]')).to_contain_text(spells.strong)
    page.go_back()
    page.get_by_label("power").fill("three")
    page.get_by_role("button", name="Try it").click()
    expect(page.locator(".notice")).to_contain_text("Cannot set")
    page.problems.clear()
    page.get_by_label("power").fill("3")
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("section.went")).to_contain_text(f"{spells.strong} is too strong")


def test_a_report_holds_each_cards_page(page, sample, spells):
    file = kibitz.report(spells.report.run, game=spells.game, db=sample.db).resolve()
    page.goto(file.as_uri())
    assert page.locator("form.change").count() == 0
    page.get_by_role("link", name="See why").click()
    expect(page.locator(".card-page:visible")).to_contain_text("Tier S: too strong")
    page.get_by_role("link", name="Watch a game").click()
    expect(page.locator("dialog .notice")).to_contain_text(spells.strong)


def test_a_tried_change_can_be_stopped(page, client, address, spells):
    run = spells.report.run
    with pytest.MonkeyPatch.context() as patch:
        endless = lambda *_: {"minutes": 30, "bots": ["random"]}  # noqa: E731
        patch.setattr("kibitz.web.tried_changes.TriedChanges._options", endless)
        page.goto(f"{address}runs/{run}/try")
        page.get_by_label("lead").fill("1")
        page.get_by_role("button", name="Try it").click()
        expect(page.locator(".progress")).to_contain_text("so far")
    second = client.post(f"/runs/{run}/try", json={"changes": {"lead": "2"}})
    assert "Another change" in second.json()["error"]
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".notice")).to_have_text("Stopped.")
    assert client.get("/api/v1/runs/last").json()["status"] == "interrupted"


def test_what_may_be_tried_and_by_whom(client, sample, spells):
    newest, path = client.get("/api/v1/runs/last").json()["id"], f"/runs/{spells.report.run}/try"
    for headers in ({"Origin": "http://elsewhere.example"}, {"Sec-Fetch-Site": "cross-site"}):
        assert (
            client.post(path, json={"changes": {"lead": "1"}}, headers=headers).status_code == 403
        )
    for changes, words in [({"title": "a.py"}, "no number 'title'"), ({"lead": "0"}, "Change one")]:
        assert words in client.post(path, json={"changes": changes}).json()["error"]
    assert client.post(f"/runs/{sample.match.run}/try", json={"changes": {}}).status_code == 400
    for missing in ("/changes/99", f"/runs/{spells.report.run}/cards/99"):
        assert client.get(missing).status_code == 404
    assert client.get("/api/v1/runs/last").json()["id"] == newest


def test_a_trend_keeps_its_order_and_a_deleted_database_is_forgotten(page, serving):
    def playtest(goal):
        kibitz.playtest("pig", games=20, settings={"goal": goal}, balance=False, workers=1)

    with serving() as address:
        for goal in (10, 20, 10):
            playtest(goal)
        page.goto(f"{address}trend?game=Pig")
        changes = page.locator("#versions td:last-child")
        expect(changes).to_have_text(["the first", "goal: 10 → 20", "goal: 20 → 10"])
        shutil.rmtree(".kibitz")
        page.goto(address)
        expect(page.locator("h1")).to_have_text("No runs yet")
        assert not Path(".kibitz").exists()
        playtest(15)
        expect(page.locator(".runs .chip")).to_have_text(["goal=15"])
        page.goto("about:blank")


def test_a_metric_is_told_apart_from_kibitzs_own_figure(client, spells):
    figures = {each.name: each.mean for each in readings(spells.report)}
    assert (figures["length"], figures["metric length"]) == (4, 100)
    spells.report.assert_goals("length=3..5", "metric length=99..101")
    query = {"name": "(games)", "games": 1}
    (game,) = client.get(f"/api/v1/runs/{spells.report.run}/results", params=query).json()[
        "results"
    ]
    assert (game["fields"]["actions"], game["fields"]["metric actions"]) == (4, 7)


def test_a_field_that_alternates_is_on_offer():
    turns = [{"side": "red", "drew": 1}, {"side": "blue", "paid": 2}]
    rows = [{"game": at // 2, "fields": turns[at % 2]} for at in range(4000)]
    fields = grouping.Results(SimpleNamespace(results=lambda *_: rows), 0, "turn").fields
    assert [*fields] == ["side", "drew", "paid"] and fields["side"].values == ["red", "blue"]


def test_an_empty_table_has_the_header_of_a_full_one(sample, spells):
    def header(run, table):
        (file,) = kibitz.export(run, out=f"{run}-{table}.csv", table=table, db=sample.db)
        return next(csv.reader(file.read_text("utf-8-sig").splitlines()))

    assert header(sample.broken.run, "effects") == header(spells.report.run, "effects")
    for run in (spells.report.run, sample.match.run, sample.pack.run):
        with read_run(sample.db, run) as stored:
            for table in tables_of(stored).keys() - {"summary", "games", "deals"}:
                assert header(run, table) == columns_of(stored.kind, table), table


def test_findings_for_a_build_keep_names_as_text(sample, spells):
    (file,) = kibitz.export(sample.broken.run, out="findings.xml", db=sample.db)
    suite = ElementTree.parse(file).find("testsuite")
    assert suite.get("failures") == "1" and sample.script in suite.find("testcase/failure").text
    (file,) = kibitz.export(spells.report.run, out="findings.xml", db=sample.db)
    warned = ElementTree.parse(file).find("testsuite/testcase[skipped]")
    assert warned.get("name") == f"{spells.strong} is too strong"

    from markdown_it import MarkdownIt

    (file,) = kibitz.export(spells.report.run, out="findings.md", db=sample.db)
    blocks = MarkdownIt().parse(file.read_text("utf-8"))
    parts = [part for block in blocks for part in block.children or ()]
    assert {part.type for part in parts} == {"text", "strong_open", "strong_close"}
    assert spells.report.findings[0].message in "".join(part.content for part in parts)
    with pytest.raises(kibitz.InputError, match="has no findings"):
        kibitz.export(sample.match.run, format="junit", db=sample.db)


def test_a_change_with_too_few_games_says_so_and_can_be_played_longer(page, serving, spells):
    before = kibitz.playtest(spells.game, games=2000, workers=1)
    after = kibitz.playtest(spells.game, games=20, settings={spells.power: 3}, workers=1)
    with serving(spells.game) as address:
        page.goto(f"{address}runs/{after.run}")
        expect(page.locator(".verdict").first).to_contain_text("too few to judge")
        page.goto(f"{address}compare?before={before.run}&after={after.run}")
        page.get_by_role("button", name="Play three times as long").click()
        expect(page.locator("main")).to_contain_text("run 3 (60 games)")
        page.goto("about:blank")


def test_an_empty_table_is_downloaded_with_its_header(page, address, sample):
    page.goto(f"{address}runs/{sample.broken.run}")
    page.locator(".menu summary").click()
    with page.expect_download() as saved:
        page.locator('a[href$="effects.csv"]').click()
    (header,) = csv.reader(Path(saved.value.path()).read_text("utf-8-sig").splitlines())
    assert header == columns_of("playtest", "effects")
