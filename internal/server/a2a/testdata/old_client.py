"""Uses both agents through the official Python client for A2A 0.3. Usage: old_client.py URL TOKEN EXPECTED_JSON"""

import asyncio
import json
import sys
import uuid

import httpx
from a2a import types
from a2a.client import A2ACardResolver, A2AClientError, ClientConfig, ClientFactory

URL, TOKEN, EXPECTED = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
State = types.TaskState


async def send(client, part, **fields):
    message = types.Message(message_id=str(uuid.uuid4()), role="user", parts=[part], **fields)
    return [event async for event in client.send_message(message)]


async def refused(call):
    try:
        await call
    except A2AClientError as error:
        return str(error)
    raise AssertionError("no error")


async def check(http, binding):
    async def connect(path, **options):
        card = await A2ACardResolver(http, URL + path).get_agent_card()
        assert card.security_schemes["bearer"].root.scheme == "Bearer"
        return ClientFactory(ClientConfig(httpx_client=http, supported_transports=[binding], use_client_preference=True, **options)).create(card)

    graph = await connect("/a2a/graph", streaming=False)
    for part in {"data": {"skill": "get_affected_assets", "arguments": {"name": "CVE-2021-44228", "limit": 25}}}, {"text": "Are we affected by CVE-2021-44228?"}:
        [reply] = await send(graph, part)
        assert reply.parts[0].root.data == EXPECTED
    # Over HTTP+JSON, this client shows only an error's status.
    assert ("get_attack_paths" if binding == "JSONRPC" else "400") in await refused(send(graph, {"data": {"skill": "nothing"}}))
    await refused(send(graph, {"file": {"uri": URL}}))

    [(started, _)] = await send(await connect("/a2a/graph", streaming=False, polling=True), {"data": {"skill": "identify_key_techniques"}})
    while (task := await graph.get_task(types.TaskQueryParams(id=started.id))).status.state == State.working:
        await asyncio.sleep(0.01)
    assert task.artifacts[0].parts[0].root.data["techniques"]

    research = await connect("")
    events = await send(research, {"text": "Who is APT41?"})
    assert events[1][1].status.message.parts[0].root.text == "recognise: APT41"
    task, last = events[-1]
    assert task.status.state == State.completed and last.final
    task, _ = (await send(research, {"text": "What tools does it use?"}, context_id=task.context_id))[-1]
    assert "Mimikatz" in task.artifacts[0].parts[0].root.text

    [(slow, _)] = await send(await connect("/a2a/research", streaming=False, polling=True), {"text": "Slowly, what tools does APT41 use?"})
    async for task, update in research.resubscribe(types.TaskIdParams(id=slow.id)):
        if update is None:
            await research.cancel_task(types.TaskIdParams(id=slow.id))
    assert task.status.state == State.canceled

    paused, _ = (await send(research, {"data": {"arguments": {"question": "Who is Velvet Marmot Quartet?"}, "escalate": True}}))[-1]
    assert paused.status.state == State.input_required
    async for task, update in research.resubscribe(types.TaskIdParams(id=paused.id)):
        if update is None:
            (await http.post(URL + "/v1/tools/inbox_reject", json={"id": paused.artifacts[0].metadata["escalation"]})).raise_for_status()
    assert task.status.state == State.completed and task.artifacts[0].metadata["decision"] == "rejected"


async def main():
    async with httpx.AsyncClient(headers={"Authorization": "Bearer " + TOKEN}, timeout=60, trust_env=False) as http:
        for binding in "JSONRPC", "HTTP+JSON":
            await check(http, binding)


asyncio.run(main())
