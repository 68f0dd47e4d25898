"""The named endpoints, through `gradio_client` and MCP."""

import json
from contextlib import ExitStack, closing

import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError

from tests.support.models import ANSWER, DIRECT, QUESTION, VIA_SPANISH


@pytest.fixture
def client_of():
    with ExitStack() as clients:
        yield lambda address: clients.enter_context(closing(Client(address, verbose=False, analytics_enabled=False)))


def by_mcp(client, method, **parameters):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
    reply = client.post("gradio_api/mcp/", json=message, headers={"accept": "application/json, text/event-stream"})
    return json.loads(reply.text.rpartition("data: ")[2])["result"]


def test_gradio_client_compares_and_detects(learnt, address_of, client_of):
    client = client_of(address_of(learnt))
    assert list(client.view_api(return_format="dict")["named_endpoints"]) == ["/compare", "/detect"]
    result = client.predict(text=ANSWER, target="fr", via="es", api_name="/compare")
    assert (result["direct"]["text"], result["bridged"]["text"]) == (DIRECT[1], VIA_SPANISH[1])
    assert result.keys() == learnt.compare(ANSWER, "fr").to_dict().keys()
    assert client.predict(text=ANSWER, api_name="/detect")[0]["language"] == "de"
    for fields, cause in (({"target": "Frensh"}, "Unknown language"), ({"text": "a" * 50_001}, "limit is 50,000")):
        with pytest.raises(AppError, match=cause):
            client.predict(**{"text": ANSWER, "target": "fr"} | fields, api_name="/compare")


def test_mcp_lists_the_two_tools_and_calls_them(learnt, serve):
    client = serve(learnt)
    tools = {tool["name"]: tool["description"] for tool in by_mcp(client, "tools/list")["tools"]}
    assert (list(tools), "bridge" in tools["compare"]) == (
        ["compare", "detect"],
        True,
    )
    called = by_mcp(client, "tools/call", name="compare", arguments={"text": QUESTION, "target": "fr"})
    assert "arrêt de bus" in called["content"][0]["text"]


def test_all_three_ways_share_the_key_and_the_limit(make_translator, serve, client_of):
    http = serve(make_translator(api_key="sésame", rate_limits="on", translations_a_minute=3))
    client, key = client_of(str(http.base_url)), {"api_key": "sésame"}

    def detect_by_mcp(**arguments):
        return by_mcp(http, "tools/call", name="detect", arguments={"text": ANSWER, **arguments})["content"][0]["text"]

    for given, cause in (({}, "needs an api_key"), ({"api_key": "sesame"}, "not this server's")):
        assert cause in detect_by_mcp(**given)
        with pytest.raises(AppError, match=cause):
            client.predict(text=ANSWER, target="de", **given, api_name="/compare")
    assert http.post("detect", json={"q": ANSWER} | key).is_success
    assert client.predict(text=ANSWER, **key, api_name="/detect")
    assert ("confidence" in detect_by_mcp(**key), "too fast" in detect_by_mcp(**key)) == (True, True)
    with pytest.raises(AppError, match="too fast"):
        client.predict(text=ANSWER, **key, api_name="/detect")
