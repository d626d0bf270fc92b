import pytest

from emem_agent.models import ModelSpec, connect
from model_server import ModelServer


@pytest.fixture(autouse=True)
def no_real_account(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, which are recorded and not taken."""
    waits = []
    monkeypatch.setattr("emem_agent.models.remote.sleep", waits.append)
    return waits


@pytest.fixture
def client_with(server, waits):
    return lambda **options: connect(ModelSpec.parse("openai/test", server.url, options))
