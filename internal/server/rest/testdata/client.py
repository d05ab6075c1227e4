"""Validates the OpenAPI document, generates a client from it, and works with that and a standard reader of events."""

import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
from httpx_sse import connect_sse
from openapi_spec_validator import validate
from prometheus_client.parser import text_string_to_metric_families

url, folder = sys.argv[1], Path(sys.argv[2])
token = os.environ["ASSAY_TOKEN"]
http = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False)

document = http.get("/openapi.json").json()
validate(document)

# Generating a module for each of several hundred routes would only take longer.
document["paths"] = {path: document["paths"][path] for path in ["/v1/tools/kev_check", "/v1/ask", "/v1/runs", "/v1/runs/{run}/feedback"]}
used = json.dumps(document["paths"])
document["components"]["schemas"] = {name: schema for name, schema in document["components"]["schemas"].items() if f'/{name}"' in used}
(folder / "openapi.json").write_text(json.dumps(document))
(folder / "config.json").write_text('{"post_hooks": []}')
subprocess.run(
    [sys.executable, "-m", "openapi_python_client", "generate", "--path", "openapi.json", "--meta", "none", "--config", "config.json", "--output-path", "generated"],
    cwd=folder,
    check=True,
)
sys.path.insert(0, str(folder))

from generated import AuthenticatedClient, models
from generated.api.research import ask
from generated.api.runs import list_runs, rate_run
from generated.api.vulnerabilities import call_kev_check

client = AuthenticatedClient(base_url=url, token=token, httpx_args={"trust_env": False})
listed = call_kev_check.sync(client=client, body=models.KevCheckInput(ids=["CVE-2021-44228"]))
assert listed.results[0].status == "listed", listed
refused = call_kev_check.sync(client=client, body=models.KevCheckInput(ids=["nothing"]))
assert (refused.status, refused.type_) == (400, "urn:assay:problem:invalid"), refused
run = ask.sync(client=client, body=models.AskInput(question="What tools does APT41 use?"))
assert "Mimikatz" in run.answer and run.grounding.status == "grounded", run
assert rate_run.sync(run.run, client=client, body=models.RateRunBody(rating=models.RateRunBodyRating.UP)).rating == "up"
assert [r.run for r in list_runs.sync(client=client, kind="ask").runs] == [run.run]

with connect_sse(http, "POST", "/v1/triage", files={"files": ("ids.txt", b"CVE-2021-44228\n")}) as stream:
    events = [(event.event, event.json()) for event in stream.iter_sse()]
assert [name for name, _ in events] == ["started", "step", "verdict", "result"], events
assert events[-1][1]["decision"] == "act" and events[-1][1]["run"] == events[0][1]["run"]

kinds = {family.name: family.type for family in text_string_to_metric_families(http.get("/metrics").text)}
assert (kinds["assay_requests"], kinds["assay_request_seconds"]) == ("counter", "histogram"), kinds
print("all held")
