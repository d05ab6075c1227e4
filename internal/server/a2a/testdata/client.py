"""Uses both agents through the official Python client for A2A 1.0. Usage: client.py URL TOKEN EXPECTED_JSON"""

import asyncio
import json
import sys
import uuid

import httpx
from a2a import types
from a2a.client import ClientConfig, create_client
from a2a.utils import errors
from google.protobuf.json_format import MessageToDict, ParseDict

URL, TOKEN, EXPECTED = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
State = types.TaskState


async def send(client, part, **fields):
    message = {"messageId": str(uuid.uuid4()), "role": "ROLE_USER", "parts": [part], **fields}
    return [event async for event in client.send_message(ParseDict({"message": message}, types.SendMessageRequest()))]


async def refused(kind, call):
    try:
        await call
    except kind as error:
        return str(error)
    raise AssertionError(f"no {kind.__name__}")


async def check(http, binding):
    async def connect(path, **options):
        return await create_client(URL + path, ClientConfig(httpx_client=http, supported_protocol_bindings=[binding], **options))

    graph = await connect("/a2a/graph", streaming=False)
    for part in {"data": {"skill": "get_affected_assets", "arguments": {"name": "CVE-2021-44228", "limit": 25}}}, {"text": "Are we affected by CVE-2021-44228?"}:
        [reply] = await send(graph, part)
        assert MessageToDict(reply.message.parts[0].data) == EXPECTED
    assert "get_attack_paths" in await refused(errors.InvalidParamsError, send(graph, {"data": {"skill": "nothing"}}))
    await refused(errors.ContentTypeNotSupportedError, send(graph, {"url": URL}))
    await refused(errors.TaskNotFoundError, graph.get_task(types.GetTaskRequest(id="none")))

    [started] = await send(await connect("/a2a/graph", streaming=False, polling=True), {"data": {"skill": "identify_key_techniques"}})
    while (task := await graph.get_task(types.GetTaskRequest(id=started.task.id))).status.state == State.TASK_STATE_WORKING:
        await asyncio.sleep(0.01)
    assert MessageToDict(task.artifacts[0].parts[0].data)["techniques"]
    assert (await graph.list_tasks(types.ListTasksRequest(context_id=task.context_id))).tasks[0].id == task.id

    research = await connect("")
    assert "ask" in await refused(errors.InvalidParamsError, send(research, {"data": {"skill": "nothing"}}))
    events = await send(research, {"text": "Who is APT41?"})
    assert events[1].status_update.status.message.parts[0].text == "recognise: APT41"
    assert events[-1].status_update.status.state == State.TASK_STATE_COMPLETED
    events = await send(research, {"text": "What tools does it use?"}, contextId=events[0].task.context_id)
    assert "Mimikatz" in events[-2].artifact_update.artifact.parts[0].text

    [slow] = await send(await connect("/a2a/research", streaming=False, polling=True), {"text": "Slowly, what tools does APT41 use?"})
    async for event in research.subscribe(types.SubscribeToTaskRequest(id=slow.task.id)):
        if event.HasField("task"):
            await research.cancel_task(types.CancelTaskRequest(id=slow.task.id))
    assert event.status_update.status.state == State.TASK_STATE_CANCELED

    *_, answer, paused = await send(research, {"data": {"arguments": {"question": "Who is Velvet Marmot Quartet?"}, "escalate": True}})
    assert paused.status_update.status.state == State.TASK_STATE_INPUT_REQUIRED
    async for event in research.subscribe(types.SubscribeToTaskRequest(id=paused.status_update.task_id)):
        if event.HasField("task"):
            (await http.post(URL + "/v1/tools/inbox_reject", json={"id": answer.artifact_update.artifact.metadata["escalation"]})).raise_for_status()
    assert event.status_update.status.state == State.TASK_STATE_COMPLETED


async def main():
    async def note(request):
        if request.method == "POST":
            versions.add(request.headers.get("A2A-Version"))

    versions = set()
    async with httpx.AsyncClient(headers={"Authorization": "Bearer " + TOKEN}, timeout=60, trust_env=False, event_hooks={"request": [note]}) as http:
        for binding in "JSONRPC", "HTTP+JSON":
            await check(http, binding)
    assert versions == {"1.0"}, versions


asyncio.run(main())
