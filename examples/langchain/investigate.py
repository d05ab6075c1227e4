"""A LangChain agent that keeps its investigation in an Assay case, through MCP.

    pip install 'langchain[mcp]==1.7.1' langchain-openai
    python investigate.py --model openai:MODEL phish-0131 "Is hxxps://pay[.]example/login a threat to us?"
    assay case show phish-0131

The model records facts, and Assay computes the verdict. Before each call the model
is shown the case's report as it is then, so it need not remember what it recorded.
"""

import argparse
import asyncio
import os

from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain.mcp import MCPAdapter
from langchain.messages import HumanMessage

TASK = """You are working on the Assay case {case}, which is open. Look things up, and record
what you learn with case_record as you go. Only findings add to the score, so link each
finding to the observables that it is about. Stop when the report answers the request.
"""
MOST_STEPS = 60


class ShowReport(AgentMiddleware):
    """Ends each request with the fresh report. It never enters the conversation, so
    the model sees no stale one, and all that comes before can stay in a prompt cache."""

    def __init__(self, assay, case):
        super().__init__()
        self.assay, self.uri = assay, f"assay://cases/{case}/report"

    async def awrap_model_call(self, request, handler):
        [report] = await self.assay.read_resource(self.uri)
        shown = HumanMessage(f"The case as it is now:\n{report.text}")
        return await handler(request.override(messages=[*request.messages, shown]))


def connect(url):
    if url:
        return Client(url, auth=os.environ["ASSAY_TOKEN"])
    environment = {"ASSAY_AGENT": "langchain", **os.environ}
    return Client(StdioTransport("assay", ["mcp", "--write"], env=environment, keep_alive=False))


async def open_case(assay, case, title):
    """Goes on with a case that exists already."""
    found = await assay.call_tool("case_report", {"case": case}, raise_on_error=False)
    if found.is_error:
        await assay.call_tool("case_new", {"case": case, "title": title[:100]})


async def investigate(model, case, request, url=None):
    """Returns the model's last words, and the report that Assay computes."""
    async with MCPAdapter(connect(url)) as adapter:
        assay = adapter.client
        await open_case(assay, case, request)
        agent = create_agent(
            model,
            await adapter.list_tools(),
            # The server's instructions explain the fence around strangers' text.
            system_prompt=f"{assay.instructions}\n{TASK.format(case=case)}",
            middleware=[ShowReport(assay, case)],
        )
        state = await agent.ainvoke({"messages": [HumanMessage(request)]}, {"recursion_limit": MOST_STEPS})
        report = await assay.call_tool("case_report", {"case": case})
        return state["messages"][-1].text, report.structured_content


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", required=True, help="PROVIDER:NAME, as LangChain takes it")
    parser.add_argument("--url", help="a running server's /mcp, with an agent's token in ASSAY_TOKEN; by default `assay mcp` is started")
    parser.add_argument("case")
    parser.add_argument("request")
    args = parser.parse_args()
    answer, report = asyncio.run(investigate(args.model, args.case, args.request, args.url))
    print(f"{answer}\n\n{report['case']} is {report['verdict']}, with a score of {report['score']}.")


if __name__ == "__main__":
    main()
