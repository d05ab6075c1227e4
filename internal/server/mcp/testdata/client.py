"""Uses Assay through the official Python SDK, and prints what it saw as JSON.

    client.py MODE [URL]

MODE is the SDK's: auto or legacy. Without a URL it starts `assay mcp --write`.
The SDK checks each structured result against its tool's output schema.
"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


def server(url=None):
    if url is None:
        return StdioServerParameters(command="assay", args=["mcp", "--write"], env=dict(os.environ))
    headers = {"Authorization": "Bearer " + os.environ["ASSAY_TOKEN"]}
    return streamable_http_client(url, http_client=httpx2.AsyncClient(headers=headers, timeout=60))


async def code_of(call):
    try:
        await call
    except MCPError as refusal:
        return refusal.code


async def main(mode, *url):
    stages = []

    async def on_progress(_progress, _total, message):
        stages.append(message)

    async with Client(server(*url), mode=mode) as assay:
        triage = await assay.call_tool("triage", {"query": "log4j 2.14.1"})
        answer = await assay.call_tool("ask", {"question": "Who is APT41?"}, progress_callback=on_progress)
        await assay.call_tool("case_new", {"case": "py"})
        refused = await assay.call_tool("case_record", {"case": "py", "operations": [{"op": "tag"}]})
        await assay.call_tool("case_record", {"case": "py", "operations": [{"op": "finding", "rule_id": "seen", "verdict": "MALICIOUS"}]})
        [listed] = (await assay.list_resources()).resources
        prompt = await assay.get_prompt("summary", {"question": "What is new?"})
        seen = {
            "Revision": assay.protocol_version,
            "Instructions": assay.instructions,
            "Tools": [tool.name for tool in (await assay.list_tools()).tools],
            "Triage": triage.structured_content,
            "Answer": answer.structured_content["answer"],
            "Stages": stages,
            "Refusal": refused.content[0].text if refused.is_error else "",
            "Report": (await assay.read_resource(listed.uri)).contents[0].text,
            "Prompts": [prompt.name for prompt in (await assay.list_prompts()).prompts],
            "Prompt": prompt.messages[0].content.text,
            "Unknown": [await code_of(assay.call_tool("none")), await code_of(assay.read_resource("assay://cases/none/report"))],
        }
    json.dump(seen, sys.stdout)


asyncio.run(main(*sys.argv[1:]))
