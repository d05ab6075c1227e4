"""Works out, from the raw files of two replays, what the second should log.

Standard input has each asset's findings. Of those, only ids and severities are used.
"""

import csv
import gzip
import json
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

RUNGS = ["track", "track-star", "attend", "act"]
CVE = re.compile(r"CVE-\d{4}-\d{4,}")


def only(root, pattern):
    (path,) = root.glob(pattern)
    return path


def text(path):
    return (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8")


def signals(root):
    kev = {e["cveID"] for e in json.load(text(only(root, "*/kev/*.json")))["vulnerabilities"]}
    rows = csv.DictReader(line for line in text(only(root, "*/epss/*")) if not line.startswith("#"))
    return kev, {r["cve"]: (float(r["epss"]), float(r["percentile"])) for r in rows}


def decide(finding, kev, epss):
    ids = [finding["id"], *finding.get("aliases", [])]
    scores = [epss[i] for i in ids if i in epss]
    likely = any(p >= 0.5 or rank >= 0.95 for p, rank in scores)
    exploit = any(i in exploited for i in ids)
    if any(i in kev or i.startswith("MAL-") for i in ids) or exploit and likely:
        return "act"
    if exploit or likely:
        return "attend"
    if any(p >= 0.1 for p, _ in scores) or finding["severity"] in ("high", "critical", "unscored"):
        return "track-star"
    return "track"


before, after = map(Path, sys.argv[1:])
assets = json.load(sys.stdin)
exploited = {i for row in csv.DictReader(text(only(before, "*/exploitdb/files_exploits*"))) for i in CVE.findall(row["codes"])}
old, new = signals(before), signals(after)
listed = new[0] - old[0]
ours = {i for findings in assets.values() for f in findings for i in [f["id"], *f.get("aliases", [])]}

lines = {"kev " + i for i in listed} | {"alert " + i for i in listed & ours}
for asset, findings in assets.items():
    for flaw in {f["id"] for f in findings}:
        was, now = (max((decide(f, *s) for f in findings if f["id"] == flaw), key=RUNGS.index) for s in (old, new))
        if was != now and (RUNGS.index(now) > RUNGS.index(was) or was in ("attend", "act")):
            lines.add(f"decision {flaw} {asset} {was} {now}")
            if now == "act":
                lines.add("alert " + flaw)

bundle = json.load(text(only(before, "*/attack/enterprise*")))
(group,) = (o for o in bundle["objects"] if o["type"] == "intrusion-set" and o["name"] == "Scattered Spider")
for feed in after.glob("*/reports/*.xml"):
    for item in ElementTree.parse(feed).iter("item"):
        words = re.sub(r"<[^>]*>", "", " ".join(item.itertext()))
        watched = any(alias.lower() in words.lower() for alias in group["aliases"])
        if watched or ours & set(CVE.findall(words)):
            lines.add("report " + item.findtext("link").strip())
        if watched:
            lines.add("alert " + feed.stem)

print("\n".join(sorted(lines)))
