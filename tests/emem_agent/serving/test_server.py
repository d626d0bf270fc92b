import asyncio
import base64
import io
import os
import socket
import subprocess
import sys
import time
from contextlib import closing

import httpx
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from emem_agent import InputError
from emem_agent.emem import RobotMemory
from emem_agent.serving.server import open_server
from toy_memory import HASHED

MUG = {"name": "red mug", "kind": "mug", "colour": "red", "relation": "on", "support": "counter"}
SIGHT = {"room": "kitchen", "action": "goto counter", "seen": [MUG], "time": "2030-01-07T08:00:00"}
WORDS = {"embedder": HASHED}


def call(server, *calls):
    async def session():
        async with Client(server) as client:
            return [await client.call_tool(name, arguments) for name, arguments in calls]

    return asyncio.run(session())


def text(result):
    return "\n".join(part.text for part in result.content if part.type == "text")


def encoded(image):
    image.save(png := io.BytesIO(), "PNG")
    return base64.b64encode(png.getvalue()).decode()


def test_a_client_writes_asks_sees_the_frame_and_forgets(tmp_path):
    frame, where = Image.new("RGB", (40, 30), "teal"), {"question": "Where is the mug?", "now": "2030-01-07T10:00:00"}
    with open_server(tmp_path / "home.db") as server:
        calls = ("write", SIGHT | {"image": encoded(frame)}), ("ask", where), ("forget", {"thing": "red mug"})
        written, answer, forgotten, after = call(server, *calls, ("ask", where))
    assert text(written) == "Kept as step 0."
    assert "red mug is on counter (seen" in text(answer)
    assert "2 hours ago" in text(answer)
    (picture,) = (part for part in answer.content if part.type == "image")
    assert Image.open(io.BytesIO(base64.b64decode(picture.data))).tobytes() == frame.tobytes()
    assert text(forgotten) == "Steps changed or removed: 1."
    assert [part.type for part in after.content] == ["text"]
    assert "mug" not in text(after)


def test_a_client_is_told_which_tools_are_safe(tmp_path):
    async def hints(server):
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
        return {tool.name: tool.annotations.model_dump(by_alias=True, exclude_none=True) for tool in tools}

    with open_server(tmp_path / "home.db") as server:
        assert asyncio.run(hints(server)) == {
            "write": {"destructiveHint": False, "openWorldHint": False},
            "ask": {"readOnlyHint": True, "openWorldHint": False},
            "forget": {"destructiveHint": True, "openWorldHint": False},
        }


def test_a_remark_alone_is_no_look_at_a_bare_place(tmp_path):
    remark = {"room": "kitchen", "speech": "The keys are in the hall drawer.", "speaker": "Ana"}
    questions = [("ask", {"question": f"Where {thing}?", "k": 1}) for thing in ("is the mug", "are the keys")]
    with open_server(tmp_path / "home.db") as server:
        *_, mug, keys = call(server, ("write", SIGHT | {"time": None}), ("write", remark), *questions)
    assert text(mug).startswith("red mug is on counter")
    assert "hall drawer (told by Ana" in text(keys)


def test_a_bad_call_says_why_and_keeps_nothing(tmp_path):
    with open_server(tmp_path / "home.db") as server:
        bad = ("write", SIGHT | {"image": "not a picture"}), ("write", {"seen": [MUG]}), ("forget", {})
        *refusals, good = call(server, *bad, ("write", SIGHT | {"speech": "a" * 1_000_001}), ("write", SIGHT))
    assert all(result.is_error for result in refusals)
    for result, cause in zip(refusals, ("a PNG or a JPEG", "room", "give one of", "1,000,000 characters"), strict=True):
        assert cause in text(result)
    assert text(good) == "Kept as step 0."


def test_writes_that_come_at_once_are_all_kept(tmp_path):
    async def rush(server):
        async with Client(server) as client:
            return await asyncio.gather(*(client.call_tool("write", SIGHT) for _ in range(12)))

    with open_server(tmp_path / "home.db") as server:
        assert {text(result) for result in asyncio.run(rush(server))} == {f"Kept as step {n}." for n in range(12)}


def test_a_verbatim_file_is_known_again_and_forgets_for_good(tmp_path):
    turns = [("Ana", "My locker code is zebrafish."), ("Ben", "Ana likes tea."), ("Ben", "The banana is ripe.")]
    writes = [("write", {"speaker": who, "text": said, "id": f"t{n}"}) for n, (who, said) in enumerate(turns)]
    ask = "ask", {"question": "locker code", "k": 3}
    with open_server(tmp_path / "chat.db", "verbatim", options=WORDS) as server:
        assert text(call(server, *writes, ask)[-1]).splitlines()[0].endswith(", Ana] My locker code is zebrafish.")
    with open_server(tmp_path / "chat.db", options=WORDS) as server:
        forgotten, _, found = call(server, ("forget", {"person": "ana"}), ("write", {"text": "A new lock."}), ask)
        assert not any(b"zebrafish" in file.read_bytes() for file in tmp_path.iterdir())
    assert text(forgotten) == "Turns removed: 2."
    assert sorted(line.split("] ")[1] for line in text(found).splitlines()) == ["A new lock.", "The banana is ripe."]
    with pytest.raises(InputError, match="holds the memory verbatim"), open_server(tmp_path / "chat.db", "emem"):
        pass


def test_another_file_is_refused_and_left_alone(tmp_path, cli):
    (notes := tmp_path / "notes.txt").write_text("These are my notes, and no memory.")
    refused = cli("serve", notes)
    assert refused.returncode == 2
    assert "cannot open it as a memory" in refused.stderr
    assert notes.read_text() == "These are my notes, and no memory."


def test_the_command_serves_stdio(tmp_path):
    arguments = ["-m", "emem_bench", "serve", str(tmp_path / "home.db")]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    assert text(call(command, ("write", SIGHT))[0]) == "Kept as step 0."
    with RobotMemory(tmp_path / "home.db") as memory:
        assert memory.where("red mug")[0].place == "counter"


def test_the_command_serves_loopback_and_no_foreign_page(tmp_path, cli):
    with closing(socket.create_server(("127.0.0.1", 0))) as taken:
        port = taken.getsockname()[1]
        assert "Address already in use" in cli("serve", tmp_path / "home.db", "--http", port).stderr
    url, command = f"http://127.0.0.1:{port}/mcp", [sys.executable, "-m", "emem_bench", "serve", tmp_path / "home.db"]
    with subprocess.Popen([*command, "--http", str(port)]) as process:
        try:
            while process.poll() is None:
                try:
                    refused = httpx.post(url, json={}, headers={"origin": "http://localhost.invalid"}, timeout=60)
                    break
                except httpx.ConnectError:
                    time.sleep(0.2)
            assert refused.status_code == 403
            assert text(call(url, ("write", SIGHT))[0]) == "Kept as step 0."
        finally:
            process.terminate()
