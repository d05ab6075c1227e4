import { ChevronRight, Crosshair, Pause, Play } from "lucide-react";
import { Link } from "wouter";
import { useRead } from "../../api/hooks";
import { liveness } from "../../api/live";
import { connected } from "../../api/transport";
import type { Input, LoggedEvent } from "../../api/types";
import { to, useQueryParts } from "../../shell/location";
import { defangText } from "../../text/defang";
import { capital } from "../../text/format";
import { Card } from "../../ui/layout";
import { Marking, Status } from "../../ui/marks";
import { Empty, Loaded } from "../../ui/states";
import { When } from "../../ui/text";
import { ResearchButton } from "./Research";
import { isOfTheInbox, typeOf } from "./types";

/** One page of the log. The newest follows the stream; one that starts `before` a number holds still. */
export function Events() {
  const [query, setQuery] = useQueryParts();
  const { before, relevant, severity, type, since, source, subject, story } = query;
  const filters = { relevant: relevant ? true : undefined, severity, type: type && [type], since, source, subject, story };
  const page = useRead("list_events", { ...filters, cursor: before, limit: 50 } as Input<"list_events">);
  const { head, next_cursor: older } = page.data ?? {};
  const actions = (
    <>
      <span role="status">{before ? <Status of="info" label="Paused" /> : <Liveness />}</span>
      <button disabled={!before && head === undefined} onClick={() => setQuery({ before: before ? undefined : String((head ?? 0) + 1) })}>
        {before ? <Play /> : <Pause />} {before ? "Back to the newest" : "Pause"}
      </button>
    </>
  );
  return (
    <Card title="Events" total={page.data?.total} actions={actions} flush>
      <Loaded query={page}>
        {({ events }) =>
          events.length > 0 ? (
            <ol className="events" aria-label="Events">
              {events.map((event) => (
                <Row key={event.seq} event={event} href={to("/feeds", { ...query, event: String(event.seq) })} />
              ))}
            </ol>
          ) : Object.values(filters).some(Boolean) || before ? (
            <Empty title="No event matches">
              <Link href="/feeds">Show all events</Link>
            </Empty>
          ) : (
            <Empty title="No events yet">A feed's first sync raises none. What changes after it shows here.</Empty>
          )
        }
      </Loaded>
      {older && (
        <Link className="button more" href={to("/feeds", { ...query, before: older })} onClick={() => scrollTo(0, 0)}>
          Older events <ChevronRight />
        </Link>
      )}
    </Card>
  );
}

function Liveness() {
  const [state, isConnected] = [liveness.useValue(), connected.useValue()];
  if (state === "refused") return <Status of="warning" label="Not live" />;
  return state === "live" && isConnected ? <Status of="ok" label="Live" /> : <Status of="info" label="Connecting" />;
}

function Row({ event, href }: { event: LoggedEvent; href: string }) {
  // The reasons of the inbox's own events only repeat their type.
  const reasons = isOfTheInbox(event) ? undefined : event.relevance?.reasons;
  return (
    <li>
      <Status of={event.severity} />
      <div>
        <Link href={href}>{defangText(event.title)}</Link>
        {reasons && (
          <p className="relevance">
            <Crosshair /> {defangText(capital(reasons.join("; ")))}
          </p>
        )}
        <small className="row">
          <span className="tag">{typeOf(event)}</span>
          <span>
            {defangText(event.source)} · <When time={event.logged} /> {event.folded && "· part of another alert"}
          </span>
          <Marking tlp={event.tlp} />
        </small>
      </div>
      <ResearchButton event={event} href={href} />
    </li>
  );
}
