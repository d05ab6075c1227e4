import { ArrowRight } from "lucide-react";
import { Link } from "wouter";
import { useRead } from "../../api/hooks";
import type { LoggedEvent } from "../../api/types";
import { to } from "../../shell/location";
import { defangText } from "../../text/defang";
import { capital, minute, percent } from "../../text/format";
import { EntityChip, EntityLink } from "../../ui/entities";
import { Facts } from "../../ui/layout";
import { Hallmark, Marking, Status } from "../../ui/marks";
import { Dialog } from "../../ui/overlays";
import { Empty, Loaded } from "../../ui/states";
import { Indicator, Quote } from "../../ui/text";
import { Research, ResearchButton } from "./Research";
import { typeOf } from "./types";

export function EventDrawer({ seq, onClose }: { seq: number; onClose: () => void }) {
  return (
    <Dialog drawer title={`Event ${seq}`} onClose={onClose}>
      <Loaded query={useRead("list_events", { cursor: String(seq + 1), limit: 1 })}>
        {({ events: [event] }) =>
          event?.seq === seq ? (
            <Detail event={event} />
          ) : (
            <Empty title="There is no such event">The log keeps events for a limited time.</Empty>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function Detail({ event }: { event: LoggedEvent }) {
  const { vulnerability: flaw, decision, report, indicators, indicator_count: delivered = 0, text } = event.details ?? {};
  const unlisted = delivered - (indicators?.length ?? 0);
  return (
    <>
      <div className="row">
        <Hallmark of={event.severity} /> <span className="tag">{typeOf(event)}</span> <Marking tlp={event.tlp} />
      </div>
      <h3 className="event-title">{defangText(event.title)}</h3>
      {text && <Quote from={defangText(event.source)}>{defangText(text)}</Quote>}
      <Facts
        of={{
          Relevance:
            event.relevance?.reasons?.map((reason) => <p key={reason}>{defangText(capital(reason))}</p>) ??
            "It touches no asset, open case or entry on the watchlist",
          Source: <Link href={to("/feeds", { source: event.source })}>{defangText(event.source)}</Link>,
          Happened: minute(event.at),
          Logged: minute(event.logged),
          Report: report && <EntityLink entity={{ kind: "report", id: report.id, name: event.title }} />,
          Products: flaw?.products && defangText(flaw.products.join(", ")),
          CVSS: flaw?.severity && <Status of={flaw.severity} label={`${capital(flaw.severity)} ${flaw.score?.toFixed(1) ?? ""}`} />,
          EPSS: flaw?.epss && `${percent(flaw.epss_before ?? 0)} to ${percent(flaw.epss)}${flaw.new_model ? ", under a new model" : ""}`,
          Exploit: flaw?.exploit && defangText(flaw.exploit),
          Ransomware: flaw?.ransomware && "Known to use it",
          "CISA's due date": flaw?.due,
          Indicators: indicators && (
            <ul>
              {indicators.map(({ value }) => (
                <li key={value}>
                  <Indicator value={value} />
                </li>
              ))}
              {unlisted > 0 && <li className="muted">and {unlisted} more</li>}
            </ul>
          ),
          Related: (
            <Link href={to("/feeds", event.story ? { story: event.story } : { subject: event.subject })}>
              All events {event.story ? "of this story" : "on this subject"}
            </Link>
          ),
        }}
      />
      {decision?.assets.map(({ asset, component, from, to: now, fixed, reopened }, i) => (
        <div key={i} className="row">
          <Link href={to("/inventory", { asset })}>{asset}</Link>
          <Hallmark of={from} /> <ArrowRight aria-label="to" /> <Hallmark of={now} />
          <small>
            {[component, fixed && `fixed in ${fixed}`, reopened && "its accepted risk is open again"].filter(Boolean).join(", ")}
          </small>
        </div>
      ))}
      {event.entities && (
        <div className="chips" role="group" aria-label="Entities">
          {event.entities.map(({ key, kind, name }) => (
            <EntityChip key={key} entity={{ id: key, kind, name }} />
          ))}
        </div>
      )}
      <Research event={event} />
      <div className="row">
        <ResearchButton event={event} />
      </div>
    </>
  );
}
