import { useState } from "react";
import { Link } from "wouter";
import { useRead } from "../../api/hooks";
import { call } from "../../api/transport";
import type { Input, Result } from "../../api/types";
import { to } from "../../shell/location";
import { capital, day, sourceName, words } from "../../text/format";
import { EntityActions, EntityLink, keyOf } from "../../ui/entities";
import { Export } from "../../ui/Export";
import { Card, Facts, Page } from "../../ui/layout";
import { Marking } from "../../ui/marks";
import { Empty, Loaded, Notice } from "../../ui/states";
import { Outside, Quote, Sources } from "../../ui/text";
import { Affected } from "../inventory/Affected";
import { Reports } from "./Reports";

type Known = Result<"graph_query">;
export type Neighbour = Known["neighbours"][number];

const threats = ["actor", "campaign", "malware", "tool"];
const back: [string, string] = ["/intel", "Intelligence"];

/** An actor, a campaign, malware, a tool or a technique. */
export function EntityPage({ name, kind }: { name: string; kind?: string }) {
  const known = useRead("graph_query", { name, limit: 500 } satisfies Input<"graph_query">);
  const entity = known.data?.entities.find((e) => e.kind === kind) ?? known.data?.entities[0];
  if (!entity) {
    return (
      <Page title={name} back={back}>
        <Loaded query={known}>{(result) => <Unknown result={result} />}</Loaded>
      </Page>
    );
  }
  const isThreat = threats.includes(entity.kind);
  const others = known.data?.entities.filter((other) => other !== entity) ?? [];
  const neighbours =
    known.data?.neighbours.filter((n) => n.of === entity.id || others.some((o) => o.id === n.of && o.counterpart_of)) ?? [];
  return (
    <Page
      title={entity.name}
      back={back}
      about={
        <>
          {capital(words(entity.kind))} <Outside href={entity.url}>{keyOf(entity) === entity.id ? entity.id : entity.source}</Outside>{" "}
          <Marking tlp={entity.tlp} />
        </>
      }
      actions={
        <>
          <EntityActions entity={entity} />
          {isThreat && (
            <Export
              formats={{ navigator: "ATT&CK Navigator layer" }}
              write={(format) => call("export_graph", { format, names: [keyOf(entity)] })}
            />
          )}
        </>
      }
    >
      {entity.retired && <Notice warning>{capital(entity.retired)}</Notice>}
      <div className="columns">
        <div className="stack">
          <Card title="About">
            {entity.description && <Quote from={entity.source}>{entity.description}</Quote>}
            <Facts
              of={{
                "Also called": entity.aliases?.join(", "),
                Sponsor: [entity, ...others].find((e) => e.sponsor)?.sponsor,
                Sectors: [entity, ...others].find((e) => e.sectors)?.sectors?.join(", "),
                Motives: [entity, ...others].find((e) => e.motives)?.motives?.join(", "),
                "First seen": entity.first_seen && day(entity.first_seen),
                "Last seen": entity.last_seen && day(entity.last_seen),
                "Same name":
                  others.length > 0 &&
                  others.map((other) => `${other.name} (${words(other.kind)}, ${sourceName(other.source)})`).join("; "),
              }}
            />
          </Card>
          <Neighbours neighbours={neighbours} />
          {known.data?.next_cursor && <Notice>These are the first 500 of {known.data.total} links; the graph has them all.</Notice>}
        </div>
        <div className="stack">
          {isThreat && <Reach name={entity.name} />}
          <Reports entity={keyOf(entity)} />
          <Sources coverage={known.data?.coverage ?? []} />
        </div>
      </div>
    </Page>
  );
}

function Unknown({ result }: { result: Known }) {
  return (
    <>
      <Empty title="No source knows that name">
        {result.similar?.map((name) => (
          <Link key={name} className="chip" href={to("/intel/entity", { name })}>
            {name}
          </Link>
        ))}
      </Empty>
      <Sources coverage={result.coverage} />
    </>
  );
}

export function Reach({ name }: { name: string }) {
  return (
    <Card title="Our assets">
      <Loaded query={useRead("get_affected_assets", { name, limit: 10 })}>{(result) => <Affected result={result} />}</Loaded>
    </Card>
  );
}

const plurals: Record<string, string> = {
  malware: "malware",
  vulnerability: "vulnerabilities",
  weakness: "weaknesses",
  infrastructure: "infrastructure",
};

function headingOf({ kind, relation, direction }: Neighbour) {
  const kinds = plurals[kind] ?? `${words(kind)}s`;
  if (relation.startsWith("similar")) return `Similar ${kinds}`;
  if (direction.startsWith("out")) return `${capital(words(relation))}: ${kinds}`;
  // "Uses" and "mitigates" take a subject, and "attributed to" describes one.
  return relation.endsWith("s") ? `${capital(kinds)} that ${words(relation).slice(0, -1)} it` : `${capital(kinds)} ${words(relation)} it`;
}

export function Neighbours({ neighbours }: { neighbours: Neighbour[] }) {
  return [...Map.groupBy(neighbours, headingOf)]
    .sort(([, a], [, b]) => a.length - b.length)
    .map(([heading, group]) => <Group key={heading} heading={heading} group={group} />);
}

function Group({ heading, group }: { heading: string; group: Neighbour[] }) {
  const [shown, setShown] = useState(8);
  return (
    <Card title={heading} total={group.length} flush>
      <ul className="rows">
        {group.slice(0, shown).map((neighbour, i) => (
          <li key={i}>
            <div className="grow">
              <EntityLink entity={neighbour} /> {neighbour.derived && <span className="tag">drawn from text</span>}{" "}
              <Marking tlp={neighbour.tlp} />
              {neighbour.description && <q className="muted clamped">{neighbour.description}</q>}
            </div>
            <small>{sourceName(neighbour.source)}</small>
          </li>
        ))}
      </ul>
      {group.length > shown && (
        <button className="more" onClick={() => setShown(group.length)}>
          Show all
        </button>
      )}
    </Card>
  );
}
