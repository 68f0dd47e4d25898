"""Two real servers behind nginx act as one. The tests share them, and the last ones stop them."""

import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from deploy import crowd
from deploy.rehearse_replicas import Site, rate
from deploy.services import wait_until
from tests.support.models import BRIDGED, DIRECT, QUESTION
from tests.support.services import started

NO_WORDS = {"q": "1", "source": "de", "target": "fr"}


@pytest.fixture(scope="module")
def site(postgres, learnt):
    learnt.compare(QUESTION, "fr", "de")
    places = {"TRANSLATOR_HOME": learnt.settings.home, "TRANSLATOR_MODELS": learnt.settings.models}
    limits = {"TRANSLATOR_TRANSLATIONS_A_MINUTE": 12, "TRANSLATOR_MODEL_SOURCE": "hub"}
    with started(lambda: Site(postgres, [None, None], **places, **limits)) as site:
        yield site


def client_at(number, address, **options):
    transport = httpx2.HTTPTransport(local_address=f"127.0.9.{number}")
    return httpx2.Client(base_url=address, transport=transport, timeout=60, **options)


def metrics(replica):
    families = text_string_to_metric_families(httpx2.get(f"{replica.address}metrics").text)
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


def test_they_share_a_key_and_each_visitors_limit_whatever_address_is_claimed(site):
    assert [re.search(r"key is (\w+)", replica.log)[1] for replica in site.replicas] == [site.key] * 2
    with client_at(1, site.address) as greedy, client_at(2, site.address) as other:
        claims = ({"x-forwarded-for": f"192.0.2.{number}"} for number in range(14))
        statuses = [greedy.post("translate", json=NO_WORDS, headers=claim).status_code for claim in claims]
        assert (statuses, other.post("translate", json=NO_WORDS).status_code) == ([200] * 12 + [429] * 2, 200)
    assert all(metrics(replica)["translator_requests_total", "api_translation", "200"] for replica in site.replicas)


def test_neither_metrics_nor_logs_hold_anything_of_a_users(site):
    with client_at(3, site.address) as client:
        for path in ("translate?q=wombat&source=de&target=fr", "rate/wombat/vote", "wombat"):
            client.post(path, json={})
        assert client.get("metrics").status_code == 404
        assert client.post("rate/wombat/vote", content=bytes(70_000)).status_code == 413
    assert (site.nginx.log, {path.name for path in site.nginx.folder.iterdir()}) == (
        "",
        {"log", "nginx.conf", "nginx.pid"},
    )
    for replica in site.replicas:
        assert "wombat" not in f"{metrics(replica)}{replica.log}"
        forwarded = {"x-forwarded-for": "192.0.2.1"}
        assert httpx2.get(f"{replica.address}metrics", headers=forwarded).status_code == 401
        assert httpx2.get(f"{replica.address}metrics", headers=forwarded | {"authorization": site.key}).is_success


def test_a_translated_file_is_found_from_anywhere(site):
    with client_at(4, site.address) as client:
        reply = client.post(
            "translate_file", data={"source": "de", "target": "fr"}, files={"file": ("a.txt", QUESTION)}
        )
    assert {httpx2.get(reply.json()["translatedFileUrl"]).text for _ in range(12)} <= {DIRECT[0], BRIDGED[0]}


def test_the_page_works_through_nginx_and_any_replica_takes_its_vote(site, visit):
    page = visit(site.address, {"from": "de", "blind": "1", "text": QUESTION})
    expect(page.tab.locator("[data-ballot]")).to_have_count(4)
    with page.tab.expect_request("**/queue/join*") as sent:
        page.press("Tie")
    expect(page.results).to_contain_text("Your vote is stored")
    site.store.delete("quick-votes")
    for replica in site.replicas:
        queue, session = f"{replica.address}gradio_api/queue", {"session_hash": "elsewhere"}
        httpx2.post(f"{queue}/join", json=sent.value.post_data_json | session).raise_for_status()
        assert "Your vote is stored" in httpx2.get(f"{queue}/data", params=session).text
    assert [vote.choice for vote in site.store.load("quick-votes").votes] == ["tie"]


def test_without_redis_each_replica_limits_for_itself(site):
    site.redis.stop()
    with client_at(5, site.replicas[0].address, headers={"x-real-ip": "proxy"}) as client:
        assert [client.post("translate", json=NO_WORDS).status_code for _ in range(13)] == [200] * 12 + [429]
    assert metrics(site.replicas[0])["translator_limits_shared",] == 0
    site.redis.start()


def test_a_replica_killed_and_the_database_crashed_cost_no_vote(site):
    with ThreadPoolExecutor() as threads:  # Playwright has this thread's event loop.
        assert threads.submit(rate, site, "faults", 20, 6, with_faults=True).result() == []


def test_on_sigterm_it_says_so_finishes_what_it_has_and_exits(site):
    replica = site.replicas[1]
    link = crowd.create_study(replica.address, site.key, "last", 5, 5)
    with ThreadPoolExecutor() as threads:
        with site.store.database.write() as transaction:  # It holds up the request.
            transaction.study_named("last")
            joining = threads.submit(httpx2.post, f"{link}/join", json={"name": "Kim"}, timeout=60)
            wait_until(lambda: metrics(replica)["translator_requests_under_way",] > 1, "the request")
            replica.process.send_signal(signal.SIGTERM)
            wait_until(lambda: httpx2.get(f"{replica.address}ready").json() == {"status": "draining"}, "the drain")
            wait_until(lambda: not replica.is_listening(), "its port to close")
            time.sleep(1.5)
            assert replica.process.poll() is None
        assert (joining.result().status_code, replica.process.wait(60)) == (200, 0)
