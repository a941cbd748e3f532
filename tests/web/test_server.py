import contextlib
import json
import mimetypes
import re
import socket
import statistics
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

import httpx
import pytest

import kibitz
from kibitz.game.wording import finding_title
from kibitz.jobs.reports import grouping
from kibitz.jobs.reports.compare import compare_playtests
from kibitz.jobs.reports.run_reader import DatabaseReader
from kibitz.runs.schema import replays, runs
from kibitz.runs.store import Store

TOKEN = "a-token-for-this-test"


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, timeout=60, trust_env=False) as opened:
        yield opened


def begin(client, game, **choices):
    session = client.post(f"/play/{game}").json()["session"]
    return session, client.post(
        f"{session}/begin", json={"bot": "random", "seed": 1} | choices
    ).json()


def test_other_hosts_and_origins_are_refused(client, address):
    own = address.rstrip("/")
    for headers, status in [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Origin": own}, 200),
        ({"Host": "elsewhere.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": "elsewhere.example@localhost"}, 403),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
    ]:
        assert client.get("/api/v1/runs", headers=headers).status_code == status, headers
    assert client.post("/play/pig", headers={"Origin": "null"}).status_code == 403
    assert "other sites" in client.get("/api/v1/runs", headers={"Origin": "null"}).json()["error"]
    assert "script-src 'self';" in client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "studio.example"])
@pytest.mark.parametrize("token", [None, "", "short"])
def test_binding_wider_needs_a_token(host, token, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it would listen"))
    with pytest.raises(kibitz.InputError, match="token"):
        kibitz.dashboard(host=host, token=token)


def test_a_token_guards_an_empty_database_that_fills_later(serving, tmp_path):
    with serving(token=TOKEN) as entry, httpx.Client(trust_env=False) as visitor:
        home = entry.partition("?")[0]
        for path in ("", "api/v1/runs", "static/page.js", "?token=wrong"):
            assert visitor.get(home + path).status_code == 401
        bearer = {"Authorization": f"Bearer {TOKEN}"}
        assert visitor.get(home + "api/v1/runs", headers=bearer).json() == {"runs": []}
        welcome = visitor.get(entry, follow_redirects=True)
        assert welcome.url == home and "kibitz playtest duel" in welcome.text
        assert "no database" in visitor.get(home + "runs/1").text
        assert not any(tmp_path.iterdir())
        kibitz.playtest("tictactoe", games=5, workers=1)
        assert "Grey means fewer than 100" in visitor.get(home + "runs/last").text


def test_scripts_have_their_type_whatever_the_system_says(client, monkeypatch):
    mimetypes.guess_type("page.js")  # which reads the system's list
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("page.js")[0] == "text/plain"
    assert client.get("/static/page.js").headers["content-type"].startswith("text/javascript")


def test_a_port_in_use(address, cli):
    port = httpx.URL(address).port
    done = cli("dashboard", "--port", port, "--no-open")
    assert done.returncode == 2 and f"Port {port} is in use" in done.stderr


def test_what_is_not_there_is_explained(client):
    for path, words in {
        "/runs/99": "There is no run",
        "/runs/" + "9" * 30: "There is no run",
        "/runs/1/findings/9": "no replay for finding 9",
        "/runs/1/deals/0": "no solution for deal 0",
        "/runs/3/results": "no results to chart",
        "/api/v1/runs/1/tables/result.csv": "Did you mean 'results'?",
        "/trend?game=Chess": "No finished playtest of Chess",
        "/static/%2e%2e/app.py": "nothing at this address",
    }.items():
        reply = client.get(path)
        assert reply.status_code == 404 and words in reply.text, path
    assert "Run 3 is a run of match" in client.get("/compare?before=1&after=3").text
    assert client.get("/api/v1/runs?limit=0").json()["error"].startswith("limit:")


def test_a_request_names_no_code(client, tmp_path):
    (file := tmp_path / "named.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert client.post("/play/named.py").status_code == 404
    for bot in (str(file), f"{file}:Bot", "mcts:sims=999999999"):
        assert "not on the list" in begin(client, "pig", bot=bot)[1]["error"]
    asked = client.post("/runs/1/findings/0/opinion", json={"bot": str(file), "move": 1})
    assert "not on the list" in asked.json()["error"]
    assert not (tmp_path / "ran").exists()


def test_stored_data_names_no_code_and_no_file(client, sample, tmp_path):
    (file := tmp_path / "named.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    store, finding = Store(sample.db), sample.broken.to_json()["findings"][0]
    recorded = json.loads(store.replay(sample.broken.run, finding["replay"]))
    # The last names a sound replay file, which only another run has stored.
    findings = [finding | {"replay": name} for name in ("0.json", "1.json", finding["replay"])]
    run = store.create_run(
        kind="playtest", subject="Copy", digest="", numbers={}, plan={"options": {}}
    )
    summary = sample.broken.to_json() | {"findings": findings}
    with store.writing() as link:
        link.execute(runs.update().filter_by(id=run).values(status="done", summary=summary))
        for bundled in (0, 1):
            text = json.dumps(recorded | {"game": str(file), "bundled": bool(bundled)})
            link.execute(replays.insert().values(run=run, file=f"{bundled}.json", text=text))
    store.close()
    for number in (0, 1):
        replay = client.post(f"/runs/{run}/findings/{number}").json()
        assert "is not loaded" in replay["notes"][0] and len(replay["frames"]) == 4
    assert client.post(f"/runs/{run}/findings/2").status_code == 404
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("fault", "words"), [("hang", "never returned"), ("exit", "exit code 7")])
def test_a_replay_that_hangs_or_dies_is_shown(client, sample, fault, words):
    options = {
        "settings": {"fault": fault},
        "hang_seconds": 0.2,
        "balance": False,
        "workers": 1,
        "db": sample.db,
    }
    report = kibitz.playtest(sample.game, games=40, **options)
    replay = client.post(f"/runs/{report.run}/findings/0").json()
    assert replay["ending"]["error"] and words in replay["ending"]["text"]
    assert ["pictures" in frame for frame in replay["frames"]] == [True, True, True, False]


def test_a_game_that_dies_in_play_costs_only_itself(client):
    session, report = begin(client, "fatal", bot="mcts:sims=200", seat=1)
    assert "exit code 7" in client.post(f"{session}/step", json={"turn": 0}).json()["error"]
    assert (
        client.post(f"{session}/begin", json={"bot": "random", "seed": 1}).json()["seat"]
        == report["seat"]
    )


def test_secrets_are_sent_only_when_the_game_is_over(client):
    session, report = begin(client, "awkward", bot="mcts:sims=200", seat=0)
    for wrong in ({"turn": 0}, {"turn": 0, "move": 3}, {"turn": 5, "move": 0}):
        assert "not allowed" in client.post(f"{session}/step", json=wrong).json()["error"]
    sent = ""
    while "ending" not in report:
        sent += json.dumps(report)
        move = {"move": 0} if "moves" in report else {}
        report = client.post(f"{session}/step", json={"turn": report["turn"]} | move).json()
    secrets = [set(re.findall(r'"\d{6}"', text)) for text in (sent, json.dumps(report))]
    assert [*map(len, secrets)] == [1, 2]
    assert (
        '"(a move)"' in sent
        and '"options"' not in sent
        and report["frames"][2]["reasons"]["options"]
    )


def test_the_api_gives_what_python_does(client, sample):
    report = sample.tilted
    listed = client.get("/api/v1/runs", params={"before": 4, "limit": 2}).json()["runs"]
    assert [(run["id"], run["kind"]) for run in listed] == [(3, "match"), (2, "playtest")]
    summary = client.get(f"/api/v1/runs/{report.run}").json()["summary"]
    assert summary | {"database": report.database} == json.loads(json.dumps(report.to_json()))
    some = client.get(f"/api/v1/runs/{report.run}/results", params={"start": 7, "games": 2}).json()
    assert some["results"] == [row for row in report.results() if row["game"] in (7, 8)]


def test_the_api_keeps_its_addresses_and_fields(client, sample):
    routes = client.get("/api/v1/openapi.json").json()["paths"]
    assert {method for route in routes.values() for method in route} == {"get"}
    assert {
        path.removeprefix("/api/v1"): " ".join(
            each["name"] for each in route["get"]["parameters"] if each["in"] == "query"
        )
        for path, route in routes.items()
    } == {
        "/runs": "game kind before limit",
        "/runs/{run}": "",
        "/runs/{run}/results": "name stage start games",
        "/runs/{run}/groups": "name field by stage",
        "/runs/{run}/tables/{table}.{format}": "",
    }
    listed = "id name kind game digest status created progress options"
    assert " ".join(client.get("/api/v1/runs").json()["runs"][0]) == listed
    assert " ".join(client.get("/api/v1/runs/1").json()) == f"{listed} numbers summary tables"


def test_a_page_reads_a_sample_and_then_all(client, sample, monkeypatch):
    monkeypatch.setattr(grouping, "SAMPLE", 102)
    question = {"name": sample.image, "field": "points", "by": "at.seat"}
    page = f"/runs/{sample.tilted.run}/results"
    assert "the first 100 " in client.get(page, params=question).text  # whole games only
    assert "From 1,600 " in client.get(page, params=question | {"whole": True}).text
    games = defaultdict(list)
    for row in sample.tilted.results():
        if row["fields"]["at"]["seat"] == 1:
            games[row["game"]].append(row["fields"]["points"])
    means = [*map(statistics.fmean, games.values())]
    _, group = client.get(f"/api/v1/runs/{sample.tilted.run}/groups", params=question).json()[
        "groups"
    ]
    assert " ".join(group) == "group value results games mean low high"
    assert (group["group"], group["results"], group["games"]) == ("1", 800, 400)
    assert group["mean"] == pytest.approx(statistics.fmean(means))
    assert group["high"] - group["mean"] == pytest.approx(
        1.966 * statistics.stdev(means) / 20, rel=1e-3
    )


def test_metrics_by_role_agree_with_the_games_one_by_one(client, sample):
    question = {"name": "(games)", "field": "=total", "by": "winning role"}
    groups = client.get(f"/api/v1/runs/{sample.tilted.run}/groups", params=question).json()[
        "groups"
    ]
    by_role = sample.tilted.stages[0].by_role
    won = {role: each.won.metrics["=total"] for role, each in by_role.items()}
    assert {
        g["group"]: (g["games"], pytest.approx(g["mean"])) for g in groups if g["group"] in won
    } == {role: (total.games, total.mean) for role, total in won.items()}
    assert len(won) == 2


def test_every_kind_of_run_has_a_page(client, sample):
    where = {"db": sample.db, "workers": 1}
    small = {"generations": 1, "population": 4, "games": 4, "final_games": 4}
    pages = {
        sample.match.run: "Rating",
        sample.tilted.run: "What is each card worth in random play?",
        kibitz.restrict(sample.game, never=["card:=1+1"], games=20, **where).run: "never takes",
        kibitz.balance(
            sample.game, {"lead": "0..1"}, goals=["length=4..5"], games=20, trials=2, **where
        ).run: "What was tried",
        sample.pack.run: "Levels in the pack",
        kibitz.winnability("crates", deals=sample.levels, **where).run: "Can be won",
        kibitz.evolve("duel", "greedy", **small, **where).run: "How the weights evolved",
        kibitz.calibrate(
            "pig", "mcts:sims=2", levels=2, games=2, settings={"goal": 5}, **where
        ).run: "Level 2",
    }
    kibitz.shortcuts("golf", count=1, nodes=200, interpreted=True, **where)
    for run, words in (pages | {"last": "shortcut"}).items():
        assert words in client.get(f"/runs/{run}").text
    assert client.get("/").status_code == 200
    stored = [client.get(f"/api/v1/runs/{run}").json() for run in [*pages, "last"]]
    assert {run["kind"]: " ".join(run["tables"]) for run in stored} == {
        "playtest": "figures findings tags effects results games",
        "match": "bots summary",
        "restrict": "summary",
        "balance": "changes goals trials summary",
        "pack": "deals bias summary",
        "winnability": "deals summary",
        "evolve": "generations summary",
        "calibrate": "levels summary",
        "shortcuts": "shortcuts summary",
    }


def test_a_tag_with_no_verdict_says_why(client, sample, monkeypatch):
    with contextlib.closing(DatabaseReader(sample.db)) as database:
        run = database.find(sample.tilted.run)
    (tag,) = [each for each in run.summary["effects"][0]["tags"] if each["tag"] == "card:=1+1"]
    tag |= {"verdict": "unsure", "reason": "it comes only late in the game"}
    monkeypatch.setattr(DatabaseReader, "find", lambda database, which: run)
    page = client.get("/runs/last").text
    assert "○ No verdict on =1+1: it comes only late in the game." in page
    assert page.count('"hollow":true') == 1


def test_a_role_that_is_behind_is_not_called_favoured():
    message = "Thief is at a disadvantage. In random play it scores 30%."
    behind = kibitz.Finding(
        kind="role-advantage", severity="warning", message=message, subject="Thief"
    )
    assert finding_title(behind) == "Thief is at a disadvantage"


def test_undecided_deals_are_not_called_lost(client, sample):
    kibitz.solve("golf", count=2, nodes=5, interpreted=True, db=sample.db, workers=1)
    assert "Of 2 deals: 2 not decided in time" in client.get("/runs/last").text


def test_a_finding_that_was_not_looked_for_has_not_gone(sample):
    strong = replace(sample.tilted.findings[0], kind="overpowered", subject="card:=1+1")
    before, after = replace(sample.tilted, findings=[strong]), sample.broken
    change = compare_playtests(before, after, ({}, {}))
    assert not change.went
    assert "Run 1 has too little evidence on the overpowered finding on card:=1+1" in str(
        change.notes
    )
    tags = [replace(each, verdict="unsure", excess=None) for each in before.effects[0].tags]
    unmeasured = replace(after, effects=[replace(before.effects[0], tags=tags)])
    assert not compare_playtests(before, unmeasured, ({}, {})).went
    assert not compare_playtests(after, replace(before, games=0), ({}, {})).went
    after = replace(after, effects=before.effects)
    assert [each.subject for each in compare_playtests(before, after, ({}, {})).went] == [
        "card:=1+1"
    ]


def test_play_takes_the_rule_numbers_and_deals_given_at_launch(serving, sample):
    for game, options, words in [
        ("pig", {"settings": {"goal": 37}}, '"most": "37"'),
        ("crates", {"deals": sample.levels}, '"You lose."'),
    ]:
        with serving(game, **options) as home, httpx.Client(base_url=home, trust_env=False) as web:
            assert words in json.dumps(begin(web, game, seat=0)[1])


def test_the_same_pages_from_postgresql_without_its_password(
    client, serving, sample, studies, monkeypatch
):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "runs")
    import servers

    if not servers.postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    with contextlib.closing(servers.Postgres()) as postgres:
        db, options = postgres.new_database(), {"settings": {"fault": "crash"}, "workers": 1}
        report = kibitz.playtest(sample.game, games=400, balance=False, db=db, **options)
        pack = kibitz.pack("crates", deals=sample.levels, out="pack.jsonl", db=db, workers=1)
        Path(report.findings[0].replay).unlink()  # as on any other computer
        with (
            serving(sample.game, db=db) as home,
            httpx.Client(base_url=home, timeout=60, trust_env=False) as web,
        ):
            groups = "/api/v1/runs/1/groups?" + urlencode({"name": sample.image, "field": "card"})
            for path in (groups, "/api/v1/runs/1/tables/results.csv"):
                assert web.get(path).content == client.get(path).content
            assert web.post("/runs/1/findings/0").json() == client.post("/runs/1/findings/0").json()
            tried = web.post("/runs/1/try", json={"changes": {"lead": "1"}}).json()["address"]
            while (waiting := web.get(tried)).status_code == 200 and "data-live" in waiting.text:
                time.sleep(0.2)
            assert "lead: 0 → 1" in web.get(waiting.headers["location"]).text
            pages = ["/", "/runs/1", "/runs/1/report", "/runs/1/results", f"/runs/{pack.run}"]
            weighed = kibitz.playtest(sample.game, games=400, db=db, workers=1).run
            pages += [f"/runs/{weighed}/cards/0", f"/runs/{weighed}/try"]
            for study in (studies.learn, studies.decks, studies.levels):
                pages += [f"/runs/{kibitz.copy_run(study.run, to=db, db=studies.db).id}"]
            replies = [web.get(path) for path in (*pages, "/api/v1/runs/1", "/runs/9")]
        assert [reply.status_code for reply in replies] == [200] * 11 + [404]
        for reply, title in zip(
            replies[7:], ["bot learned", "Matchups", "Every level"], strict=False
        ):
            assert title in reply.text
        assert not [reply.url for reply in replies if servers.PASSWORD[:4] in reply.text]
