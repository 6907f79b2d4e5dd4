"""Which key is chosen for which address. Resolving sends nothing."""

import pytest

from cutgraph.errors import ModelError
from cutgraph.generation.endpoints import resolve_endpoint
from cutgraph.settings import Endpoint, Settings

WAN, SEEDANCE = "wan2.7-t2v", "doubao-seedance-2-0-260128"
HOST = "http://127.0.0.1:1"


@pytest.fixture(autouse=True)
def vendor_keys(no_vendor_variables, monkeypatch):
    monkeypatch.setenv("DASHSCOPE_API_KEY", "dashscope-key")
    monkeypatch.setenv("ARK_API_KEY", "ark-key")


def resolved(configured=None, **chosen):
    endpoint = resolve_endpoint(Endpoint(**chosen), Settings(generation=configured or {}))
    return endpoint.model, endpoint.base_url, endpoint.api_key.get_secret_value()


def test_a_stray_key_names_no_model():
    with pytest.raises(ModelError, match="CUTGRAPH_GENERATION_MODEL"):
        resolve_endpoint(None, Settings())


@pytest.mark.parametrize("ending", ["", "/", "/api/v1", "/compatible-mode/v1/"])
def test_every_spelling_of_the_configured_address_gets_its_key(ending):
    configured = {"model": WAN, "base_url": f"{HOST}/compatible-mode/v1", "api_key": "configured"}
    assert resolved(configured, base_url=HOST + ending) == (WAN, f"{HOST}/api/v1", "configured")


def test_the_conversation_comes_first_then_the_settings_then_the_vendor():
    configured = {"model": WAN, "base_url": HOST, "api_key": "configured"}
    assert resolved(configured, model="wan2.6-t2v", api_key="own") == ("wan2.6-t2v", f"{HOST}/api/v1", "own")
    assert resolved(configured, model=SEEDANCE) == (SEEDANCE, "https://ark.cn-beijing.volces.com/api/v3", "ark-key")
    assert resolved(configured, base_url="https://dashscope-intl.aliyuncs.com/compatible-mode/v1")[2] == "dashscope-key"
    assert resolved({"model": WAN, "api_key": "configured"})[2] == "configured"


@pytest.mark.parametrize(
    "address",
    [
        "http://127.0.0.1:2",
        "http://dashscope.aliyuncs.com",
        "https://dashscope.aliyuncs.com.example",
        "https://bucket.oss-cn-beijing.aliyuncs.com",
    ],
)
@pytest.mark.parametrize("configured", [{"base_url": HOST, "api_key": "configured"}, {"api_key": "configured"}])
def test_no_key_is_lent_to_another_address(configured, address):
    with pytest.raises(ModelError, match="No key is set for"):
        resolved(configured, model=WAN, base_url=address)


def test_a_vendor_key_set_beside_an_address_goes_there_alone(monkeypatch):
    monkeypatch.setenv("ARK_BASE_URL", HOST)
    assert resolved(model=SEEDANCE) == (SEEDANCE, f"{HOST}/api/v3", "ark-key")
    with pytest.raises(ModelError, match="No key is set for"):
        resolved(model=SEEDANCE, base_url="https://ark.cn-beijing.volces.com")
