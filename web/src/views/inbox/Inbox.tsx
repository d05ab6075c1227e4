import "./inbox.css";
import { Link, useRoute } from "wouter";
import { useMeta, usePages, useRead } from "../../api/hooks";
import type { Input, Result } from "../../api/types";
import { navigate, to, useQueryParts } from "../../shell/location";
import { defangText } from "../../text/defang";
import { capital, count, number, words } from "../../text/format";
import { Options } from "../../ui/forms";
import { useKey } from "../../ui/keys";
import { Page } from "../../ui/layout";
import { Empty, Loaded, More, Notice } from "../../ui/states";
import { Item } from "./Item";
import { kinds } from "./labels";
import { Queue } from "./Queue";

const statuses = ["waiting", "deferred", "expired", "accepted", "approved", "rejected", "withdrawn", "all"];

export default function Inbox() {
  const id = useRoute("/inbox/:id")[1]?.id;
  const [query, setQuery] = useQueryParts();
  const { status, type, assignee } = query;
  const me = useMeta()?.caller.name;
  const list = usePages("inbox_list", { status, type, assignee, limit: 50 } as Input<"inbox_list">, (page) => page.items);
  const items = list.data?.items ?? [];
  const addressOf = (item: string) => to(`/inbox/${item}`, query);
  // An item that was just decided has left the list, so the next one is the most urgent.
  const step = (by: number) => {
    const next = items[Math.max(items.findIndex((item) => item.id === id) + by, 0)];
    if (next && next.id !== id) navigate(addressOf(next.id));
  };
  useKey("j", () => step(1));
  useKey("k", () => step(-1));

  const filters = (
    <>
      <select aria-label="Type" value={type ?? ""} onChange={(event) => setQuery({ type: event.target.value })}>
        <Options of={[["", "All types"], ...Object.entries(kinds)]} />
      </select>
      <select aria-label="Assignee" value={assignee ?? ""} onChange={(event) => setQuery({ assignee: event.target.value })}>
        <Options
          of={[
            ["", "Anyone's"],
            ...[...new Set([me, assignee])].flatMap((name) => (name ? [[name, name === me ? "Mine" : name] as const] : [])),
          ]}
        />
      </select>
    </>
  );
  return (
    <Page title="Inbox" about={!id && "What research is unsure of waits here, the most urgent first."} actions={filters}>
      <nav className="tabs" aria-label="Status">
        {statuses.map((name) => {
          const total = list.data?.first.counts[name];
          return (
            <Link
              key={name}
              href={to("/inbox", { ...query, status: name === "waiting" ? undefined : name })}
              aria-current={name === (status ?? "waiting") ? "page" : undefined}
            >
              {capital(name)} {total && <span className="total">{number(total)}</span>}
            </Link>
          );
        })}
      </nav>
      {!id && list.data && <Caveats listing={list.data.first} />}
      <div className={id && "desk"}>
        <div className="stack tight">
          <div className="card">
            <Loaded query={list}>
              {() =>
                items.length > 0 ? (
                  <Queue items={items} current={id} addressOf={addressOf} />
                ) : (status ?? type ?? assignee) ? (
                  <Empty title="Nothing here">No item has this status and matches the filters.</Empty>
                ) : (
                  <Empty title="Nothing is waiting">
                    What Assay is unsure of comes here, if it bears on your assets, cases or watchlist.
                  </Empty>
                )
              }
            </Loaded>
            <More of={list} />
          </div>
          {items.length > 0 && (
            <small className="key-hint">
              <kbd>j</kbd> next <kbd>k</kbd> previous
            </small>
          )}
        </div>
        {id && <Opened key={id} id={id} />}
      </div>
    </Page>
  );
}

function Opened({ id }: { id: string }) {
  return <Loaded query={useRead("inbox_get", { id })}>{(item) => <Item item={item} />}</Loaded>;
}

/** Why a short list may not mean that all is calm. */
function Caveats({ listing }: { listing: Result<"inbox_list"> }) {
  const givenUp = listing.backlog.filter((jobs) => jobs.failed > 0);
  if (!listing.research_off && listing.feeds_in_trouble.length === 0 && givenUp.length === 0) return null;
  return (
    <Notice warning>
      {listing.research_off && <p>Research is switched off, so no event is escalated.</p>}
      {listing.feeds_in_trouble.length > 0 && (
        <p>
          News may be missing from {listing.feeds_in_trouble.map(({ feed, state }) => `${defangText(feed)} (${state})`).join(", ")}.{" "}
          <Link href="/feeds">See the sources</Link>
        </p>
      )}
      {givenUp.map((jobs) => (
        <p key={jobs.kind}>
          {capital(words(jobs.kind))}: {count(jobs.failed, "job")} failed for good in the last week.
        </p>
      ))}
    </Notice>
  );
}
