import type { LoggedEvent } from "../../api/types";
import { capital, words } from "../../text/format";

/** The types that can be chosen. A first word stands for all that start with it. */
export const types: Record<string, string> = {
  "decision.changed": "Decision changed",
  "cve.published": "CVE published",
  "kev.added": "Added to KEV",
  "kev.ransomware": "Used by ransomware",
  "exploit.published": "Exploit published",
  "epss.jumped": "EPSS jumped",
  "actor.activity": "Actor activity",
  "sector.alert": "Sector alert",
  "report.arrived": "Report",
  "indicator.arrived": "Indicators",
  "sensor.alert": "Sensor alert",
  "finding.accepted": "Finding accepted",
  escalation: "Escalations",
  feed: "Feed failed or recovered",
};

export const typeOf = (event: LoggedEvent) => types[event.type] ?? capital(words(event.type));

/** Such an event's subject is an item of the inbox. */
export const isOfTheInbox = (event: LoggedEvent) => /^(escalation|finding)\./.test(event.type);
export const isOfTheWorld = (event: LoggedEvent) => !isOfTheInbox(event) && !event.type.startsWith("feed.");
