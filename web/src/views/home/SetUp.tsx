import { useEffect } from "react";
import { Link } from "wouter";
import { cache, useAllowed, useMeta, useRead, useWrite } from "../../api/hooks";
import { capital, count, size } from "../../text/format";
import { Card } from "../../ui/layout";
import { Share, Status } from "../../ui/marks";
import { Failure, Loaded, Loading } from "../../ui/states";

const useFeeds = () => useRead("feed_status", {}, { refetchInterval: 3000 });

function SyncButton() {
  const sync = useWrite("sync_feeds");
  const isOffline = useMeta()?.offline;
  if (!useAllowed("sync_feeds") || isOffline) return null;
  return (
    <>
      <button disabled={sync.isPending} onClick={() => sync.mutate({})}>
        {sync.isPending ? "Syncing…" : "Sync now"}
      </button>
      <Failure error={sync.error} />
    </>
  );
}

export function Feeds() {
  const state = useFeeds();
  const current = state.data?.feeds.filter((feed) => feed.state === "current").length;
  useEffect(() => () => void cache.invalidateQueries({ queryKey: ["brief"] }), [current]);
  return (
    <Card title="Feeds" actions={<SyncButton />} flush>
      <Loaded query={state}>
        {({ feeds, fetching }) => {
          const troubled = feeds.filter((feed) => feed.state === "stale" || feed.state === "error");
          const missing = feeds.filter((feed) => feed.state === "missing" && !feed.on_demand).length;
          return (
            <ul className="rows">
              {fetching.map((work) => (
                <li key={work.feed}>
                  <span className="grow">
                    {work.feed} <small>{work.activity}</small>
                  </span>
                  {work.total > 0 ? <Share of={work.done / work.total} /> : size(work.done)}
                </li>
              ))}
              {troubled.slice(0, 5).map((feed) => (
                <li key={feed.feed}>
                  <span className="grow">
                    {feed.feed} <small>{feed.problem ? capital(feed.problem) : feed.age && `${feed.age} old`}</small>
                  </span>
                  <Status of={feed.state} />
                </li>
              ))}
              <li>
                <span className="grow muted">
                  {count(current ?? 0, "feed is", "feeds are")} current
                  {troubled.length > 5 && `, ${troubled.length - 5} more are stale or failing`}
                  {missing > 0 && `, and ${missing} not mirrored yet`}.
                </span>
                <Link href="/feeds">Each source's health</Link>
              </li>
            </ul>
          );
        }}
      </Loaded>
    </Card>
  );
}

/** Shown until the feeds that every decision needs are there, and there is an asset. */
export function FirstSteps({ hasAssets }: { hasAssets?: boolean }) {
  const state = useFeeds().data;
  const isOffline = useMeta()?.offline;
  const hasFeeds = state && ["kev", "epss"].every((name) => state.feeds.some((feed) => feed.feed === name && feed.state !== "missing"));
  if (hasFeeds === undefined || hasAssets === undefined || (hasFeeds && hasAssets)) return null;
  return (
    <Card title="Getting started" flush>
      <ol className="rows">
        <li>
          <span className="grow">
            <strong>1. Mirror the public feeds.</strong>{" "}
            {isOffline ? (
              <>
                Offline mode is on, so import them with <code>assay sync --from FOLDER</code>.
              </>
            ) : (
              "It needs no key. You can ask and triage meanwhile."
            )}
          </span>
          {hasFeeds ? <Status of="ok" label="Done" /> : state?.fetching.length ? <Loading what="Fetching" /> : <SyncButton />}
        </li>
        <li>
          <span className="grow">
            <strong>2. Add what you run.</strong> An SBOM, a lockfile, a scan or a few words will do.
          </span>
          {hasAssets ? (
            <Status of="ok" label="Done" />
          ) : (
            <Link className={hasFeeds ? "button primary" : "button"} href="/inventory">
              Add an asset
            </Link>
          )}
        </li>
        <li>
          <span className="grow">
            <strong>3. Say what to watch.</strong> Name the actors, products and sectors that matter to you.
          </span>
          <Link className="button" href="/system/watch">
            Watchlist
          </Link>
        </li>
      </ol>
    </Card>
  );
}
