"""The real packages against a loopback server, whose replies follow the forms that their prompts ask for."""

import importlib.util
import json
import re
import socket
import sys

import pytest

from emem_agent import InputError, QuotaExhausted
from emem_agent.memories import find_memory
from emem_agent.models import MeteredModel, ModelSpec, connect
from emem_agent.testing import DIALOGUE, MemoryContract
from model_server import FILTERED, QUOTA, ModelServer, text_of
from toy_memory import context


def repeat_the_new_turn(request):
    text = text_of(request)
    if found := re.search(r"## New Messages\nuser: (.*?)\n\n", text, re.DOTALL):
        return {"memory": [{"id": "0", "text": found[1], "attributed_to": "user"}]}
    if found := re.search(r"新记忆片段：\n(.*)", text, re.DOTALL):  # noqa: RUF001
        return {"stored_memories": [{"summary": found[1]}]}
    found = re.search(r"\{\nuser: (.*?)\n\n\}", text, re.DOTALL)
    return f"这段内容的摘要是：\n[{found[1] if found else ''}]"  # noqa: RUF001


class TestPackages(MemoryContract):
    @pytest.fixture(autouse=True, params=["mem0", "telemem"])
    def _serve(self, request, tmp_path, monkeypatch):
        if importlib.util.find_spec(request.param) is None:  # Importing it here would come before telemetry is off.
            pytest.skip(f"needs the extra {request.param}")
        monkeypatch.setenv("MEM0_DIR", str(tmp_path))
        monkeypatch.setenv("MEM0_TELEMETRY", "True")
        hosts, look_up = set(), socket.getaddrinfo

        def loopback_only(host, *rest, **more):
            hosts.add(host)
            if host != "127.0.0.1":
                raise OSError(f"{host} is not loopback")
            return look_up(host, *rest, **more)

        monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
        with ModelServer(repeat_the_new_turn, count=lambda request: len(text_of(request))) as self.server:
            self.name, self.settings, self.notes = request.param, {}, []
            self.model = MeteredModel(connect(ModelSpec.parse("openai/test", self.server.url)))
            yield
        assert hosts <= {"127.0.0.1"}

    def make(self):
        made = context(
            self.model, trace=lambda event, **fields: self.notes.append(f"{event} {fields}"), **self.settings
        )
        return find_memory(self.name).build(made)

    def test_every_turn_reaches_the_model_and_every_call_is_metered(self):
        self.settings = {"batch": 4}
        (best, *_) = self.filled().search("piano", 1)
        assert best.records == DIALOGUE[4:]
        assert all(record.text in "".join(map(text_of, self.server.requests)) for record in DIALOGUE)
        assert self.model.usage.calls == len(self.server.requests) > 0

    def test_telemetry_is_off_even_if_the_environment_asks_for_it(self, monkeypatch):
        self.make()
        assert sys.modules["mem0.memory.telemetry"].MEM0_TELEMETRY is False
        monkeypatch.setattr(sys.modules["mem0.memory.telemetry"], "MEM0_TELEMETRY", True)
        with pytest.raises(InputError, match="imported with telemetry on"):
            self.make()

    def test_a_spent_quota_comes_out_as_itself(self):
        self.server.script(QUOTA)
        with pytest.raises(QuotaExhausted):
            self.filled()

    def test_a_refused_write_loses_only_its_batch(self):
        self.server.script(FILTERED, None, FILTERED)
        assert "piano" in self.filled().search("piano", 1)[0].text
        assert [note.split()[0] for note in self.notes] == ["lost_write"]

    def test_a_model_that_yields_no_memory_is_noted(self):
        self.server.answer = lambda request: "{}"
        assert self.filled().search("piano", 3) == []
        assert "stored nothing" in self.notes[-1]

    def test_a_batch_may_be_a_session(self):
        self.settings = {"batch": "session"}
        (best,) = self.filled().search("piano", 1)
        assert best.records == tuple(record for record in DIALOGUE if record.session == DIALOGUE[4].session)

    def test_json_in_a_fence_is_read_and_a_reply_that_the_package_drops_is_a_lost_write(self):
        def fenced(request):
            reply = repeat_the_new_turn(request)
            return reply if isinstance(reply, str) else f"Here it is:\n```json\n{json.dumps(reply)}\n```"

        self.server.answer = fenced
        self.server.script("这段内容的摘要是:[" + "Too long. " * 50 + "]")
        assert "piano" in self.filled().search("piano", 1)[0].text
        assert [note.split()[0] for note in self.notes] == ["lost_write"]

    def test_no_prompt_holds_this_machines_date(self):
        self.filled()
        dates = {
            date for request in self.server.requests for date in re.findall(r"Date\n(\S+)$", text_of(request), re.M)
        }
        assert dates == ({f"{record.time:%Y-%m-%d}" for record in DIALOGUE} if self.name == "mem0" else set())


def test_a_missing_package_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "telemem", None)
    monkeypatch.setenv("MEM0_DIR", "unused")
    with pytest.raises(InputError, match=r"install \S+\[telemem\]"):
        find_memory("telemem").build(context(object()))
