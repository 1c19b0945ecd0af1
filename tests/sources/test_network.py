"""Downloads and FRED, against a server on the loopback address."""

import time
import traceback
from hashlib import sha256
from http.server import BaseHTTPRequestHandler

import pandas as pd
import pytest
from support import kedro

from konjunktur.errors import UserError
from konjunktur.sources import files
from konjunktur.sources.fred import FredClient
from konjunktur.sources.live import Live
from konjunktur.sources.raw import Raw
from konjunktur.study.inputs import Inputs

KEY = "0123456789abcdef0123456789abcdef"


def observations(values, count=None):
    months = pd.date_range("2015-01", periods=len(values), freq="MS").date
    rows = "".join(
        f'<observation date="{m}" value="{v}"/>' for m, v in zip(months, values, strict=True)
    )
    return f'<observations count="{count or len(values)}">{rows}</observations>'


def error(code, message):
    return code, f'<error code="{code}" message="{message}"/>'


@pytest.fixture
def server(serve):
    """Gives its `replies` in turn, and then repeats the last."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = served.replies[min(len(served.requests), len(served.replies) - 1)]
            served.requests.append(self.path)
            if status is None:
                return time.sleep(0.6)
            self.send_response(status)
            self.end_headers()
            return self.wfile.write(body.encode())

    served = serve(Handler)
    return served


def fetch(server):
    return FredClient(KEY, server.url, timeout=0.3, attempts=3, pause=0).csv("UNRATE")


def test_fred_retries_a_rate_limit_and_reads_missing_values(server):
    server.replies = [error(429, "Too Many Requests"), (200, observations([4.1, ".", 4.3]))]
    assert fetch(server).split() == [
        b"date,UNRATE",
        b"2015-01-01,4.1",
        b"2015-02-01,",
        b"2015-03-01,4.3",
    ]
    assert f"series_id=UNRATE&api_key={KEY}" in server.requests[1]


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (
            error(400, f"The value {KEY} for variable api_key is not registered."),
            "key was rejected",
            1,
        ),
        (error(400, "Bad Request.  The series does not exist."), "series is unknown", 1),
        (error(429, "Too Many Requests."), "rate limit", 3),
        ((503, "<html>down"), "unavailable", 3),
        ((200, ""), "empty", 3),
        ((200, "<html></html>"), "not FRED's", 3),
        ((200, observations([])), "no values", 3),
        ((200, observations([1, 2, 3])[:-30]), "cut off", 3),
        ((200, observations([1, 2], count=9)), "cut off", 3),
        ((None, ""), "timed out", 3),
    ],
    ids=lambda _: "",
)
def test_fred_failures_are_told_apart_without_the_key(server, reply, cause, requests):
    server.replies = [reply]
    with pytest.raises(UserError, match=cause) as raised:
        fetch(server)
    assert len(server.requests) == requests
    assert raised.value.__context__ is None
    assert KEY not in "".join(traceback.format_exception(raised.value))


def test_a_live_run_takes_the_key_from_credentials_and_writes_it_nowhere(server, project):
    server.replies = [(200, observations([5 + month % 7 / 10 for month in range(60)]))]
    catalog = project / "conf/live/catalog.yml"
    catalog.write_text(catalog.read_text().replace("timeout: 20", f"url: '{server.url}'"))
    (project / "conf/local/credentials.yml").write_text(f"fred: {{api_key: '{KEY}'}}")
    (project / "conf/base/study_any.yml").write_text(
        "any: {data: {fred: ANY1}, models: {naive: }, outside: {bank: {fred: BANK, horizon: 2}}}"
    )
    run = kedro(project, "run", "--env", "live", "--pipelines", "any")
    assert run.returncode == 0, run.stderr
    assert [path.split("=")[1] for path in sorted(server.requests)] == [
        "ANY1&api_key",
        "BANK&api_key",
    ]
    written = [path.read_bytes() for path in (project / "data").rglob("*") if path.is_file()]
    assert not any(KEY.encode() in each for each in [*written, (run.stdout + run.stderr).encode()])
    results = project / "data/08_reporting/any"
    assert "not endorsed or certified" in (results / "report.html").read_text()
    # The bank's forecast here is the last value, so it must score as no change does.
    scores = pd.read_csv(results / "outside_comparison.csv").set_index("model")["mae"]
    assert scores["bank"] == pytest.approx(scores["naive"])


@pytest.mark.parametrize("status", [423, 429])
def test_a_rate_limit_is_waited_out_for_minutes_and_a_fault_is_not(server, status, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    server.replies = [error(status, "wait")]
    with pytest.raises(UserError, match="rate limit"):
        FredClient(KEY, server.url).csv("UNRATE")
    assert sum(waits) > 15 * 60
    server.replies, waits[:] = [(503, "")], []
    with pytest.raises(UserError, match="unavailable"):
        FredClient(KEY, server.url).csv("UNRATE")
    assert sum(waits) < 20


def test_a_url_takes_the_files_place_in_a_live_run_alone(server, tmp_path):
    (tmp_path / "a.csv").write_text("old")
    inputs = Inputs(data={"file": str(tmp_path / "a.csv"), "url": f"{server.url}/a"})
    live = Live(FredClient("", pause=0), pace=0)
    server.replies = [(503, ""), (200, "new"), (200, "<?xml version='1.0'?><ticket/>")]
    assert Raw.of_panel(inputs, files.Files()).content(inputs.data)[1] == b"old"
    assert Raw.of_panel(inputs, files.Files(), live).content(inputs.data)[1] == b"new"
    with pytest.raises(UserError, match="XML ticket"):
        Raw.of_panel(inputs, files.Files(), live)
    with pytest.raises(ValueError, match="url"):
        Inputs(data={"url": "file:///a.csv"})


@pytest.fixture
def registered(server, tmp_path, monkeypatch):
    entry = sha256(b"true").hexdigest(), f"{server.url}/a.csv"
    monkeypatch.setattr(files, "registry", lambda: {"de/a.csv": entry})
    monkeypatch.setenv(files.MIRROR_VARIABLE, str(tmp_path / "mirror"))
    monkeypatch.chdir(tmp_path)
    return "download:de/a.csv"


def test_a_download_is_fetched_once(server, registered):
    server.replies = [(200, "true")]
    assert files.Files().read(registered) == files.Files().read(registered) == b"true"
    assert len(server.requests) == 1


def test_the_mirror_comes_first(server, registered, tmp_path):
    (tmp_path / "mirror/de").mkdir(parents=True)
    (tmp_path / "mirror/de/a.csv").write_text("true")
    assert files.Files().read(registered) == b"true"
    assert not server.requests


@pytest.mark.parametrize("reply", [(404, ""), (200, "tampered")])
def test_a_failed_download_says_which_file_to_put_where(server, registered, reply):
    server.replies = [reply]
    with pytest.raises(UserError, match=r"(?s)Fetch http.*save it as .*01_raw/downloads/de/a.csv"):
        files.Files().read(registered)
