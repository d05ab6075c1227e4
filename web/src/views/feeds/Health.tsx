import { Link } from "wouter";
import { useRead } from "../../api/hooks";
import type { Result } from "../../api/types";
import { to } from "../../shell/location";
import { defangText } from "../../text/defang";
import { count, day } from "../../text/format";
import { Card } from "../../ui/layout";
import { Status } from "../../ui/marks";
import { Empty, Loaded } from "../../ui/states";
import { When } from "../../ui/text";

type Source = Result<"source_health">["sources"][number];

const isTroubled = (source: Source) => !!source.state && source.state !== "current";

export function Health() {
  // A feed goes stale without an event.
  const health = useRead("source_health", {}, { refetchInterval: 60_000 });
  return (
    <Card title="Sources" total={health.data?.sources.length} flush>
      <Loaded query={health}>
        {({ sources }) =>
          sources.length === 0 ? (
            <Empty title="No sources yet">
              <Link href="/">Sync the feeds</Link> to start.
            </Empty>
          ) : (
            <ul className="rows health">
              {sources
                .toSorted((a, b) => Number(isTroubled(b)) - Number(isTroubled(a)) || b.events - a.events)
                .map((source) => (
                  <Row key={`${source.kind} ${source.name}`} source={source} />
                ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}

function Row({ source }: { source: Source }) {
  const { name, state, failures, failing_since: since } = source;
  return (
    <li>
      <div className="grow">
        {source.events > 0 ? <Link href={to("/feeds", { source: name })}>{defangText(name)}</Link> : defangText(name)}{" "}
        {source.as_of && <small>{source.as_of}</small>}
        {source.last_event && (
          <small className="detail">
            {count(source.events, "event")}, the last <When time={source.last_event} />
          </small>
        )}
        {(failures ?? source.failure) && (
          <small className="detail">
            {failures && since && `Failed ${count(failures, "time")} since ${day(since)}: `}
            {defangText(source.failure ?? "")}
          </small>
        )}
      </div>
      {state ? <Status of={state} tone={state === "failing" ? "danger" : undefined} /> : <span className="tag">Sensor</span>}
    </li>
  );
}
