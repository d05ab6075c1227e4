import { useMutationState, useMutation } from "@tanstack/react-query";
import { Inbox, Microscope } from "lucide-react";
import { Link } from "wouter";
import { cache, useAllowed, useRead } from "../../api/hooks";
import { call, Problem } from "../../api/transport";
import type { LoggedEvent, Result } from "../../api/types";
import { navigate, to } from "../../shell/location";
import { defangText } from "../../text/defang";
import { Failure, Loading } from "../../ui/states";
import { isOfTheInbox, isOfTheWorld } from "./types";

/** Research starts in a row or in the drawer, and the drawer follows it by this key. */
const keyOf = (event: LoggedEvent) => ["research_event", event.seq];

/** What can be done about an event. With an address, it also opens the event there. */
export function ResearchButton({ event, href }: { event: LoggedEvent; href?: string }) {
  const isAllowed = useAllowed("research_event");
  const researching = useMutation({
    mutationKey: keyOf(event),
    mutationFn: () => call("research_event", { event: event.seq }),
    onSuccess: () => cache.invalidateQueries(),
  });
  const look = href ? "quiet" : "primary";
  if (isOfTheInbox(event)) {
    return (
      <Link className={`button ${look}`} href={`/inbox/${event.subject}`}>
        <Inbox /> Open {event.subject}
      </Link>
    );
  }
  if (!isAllowed || !isOfTheWorld(event)) return null;
  const start = () => {
    if (!cache.isMutating({ mutationKey: keyOf(event) })) researching.mutate();
    if (href) navigate(href);
  };
  return (
    <button className={look} onClick={start}>
      <Microscope /> Research this
    </button>
  );
}

/** What came of an event's research, whoever started it. */
export function Research({ event }: { event: LoggedEvent }) {
  const stored = useRead("get_event_research", isOfTheWorld(event) ? { event: event.seq } : null);
  const asked = useMutationState({ filters: { mutationKey: keyOf(event) } }).at(-1);
  const isUntouched = stored.error instanceof Problem && stored.error.status === 404;
  if (!isOfTheWorld(event)) return null;
  return (
    <section className="stack" aria-label="Research" aria-live="polite">
      <h3>Research</h3>
      <Failure error={asked?.error ?? (isUntouched ? null : stored.error)} />
      {asked?.status === "pending" ? (
        <Loading what="Researching" />
      ) : stored.data ? (
        <Outcome of={stored.data} />
      ) : (
        isUntouched && <p className="muted">It has not been researched.</p>
      )}
    </section>
  );
}

const results: Record<string, string> = {
  accepted: "Accepted into the graph",
  escalated: "Escalated",
  joined: "Joined an escalation",
  held: "Decided before",
};

function Outcome({ of }: { of: Result<"research_event"> }) {
  if (of.repeat_of) {
    return (
      <p>
        It repeats the story of <Link href={to("/feeds", { event: String(of.repeat_of) })}>event {of.repeat_of}</Link>, and counts as the
        same source.
      </p>
    );
  }
  return (
    <>
      {of.run && (
        <p>
          Assay asked: <Link href={`/ask/${of.run}`}>{defangText(of.question ?? "")}</Link>
        </p>
      )}
      {of.findings.length === 0 && <p className="muted">The answer holds nothing to accept or escalate.</p>}
      {of.findings.map(({ item, result, question }, i) => (
        <p key={i}>
          <span className="tag">{results[result]}</span> <Link href={`/inbox/${item}`}>{defangText(question)}</Link>
        </p>
      ))}
    </>
  );
}
