import { useMutation } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { useAllowed, useWrite } from "../../api/hooks";
import { call } from "../../api/transport";
import type { Result } from "../../api/types";
import { navigate } from "../../shell/location";
import { defang, defangText } from "../../text/defang";
import { capital, count, day, number } from "../../text/format";
import { EntityActions, EntityLink } from "../../ui/entities";
import { Field, Form, textOf } from "../../ui/forms";
import { Card } from "../../ui/layout";
import { Hallmark, Marking, Status } from "../../ui/marks";
import { Dialog, DialogButton } from "../../ui/overlays";
import { Notice } from "../../ui/states";
import { Table, type Column } from "../../ui/Table";
import { Indicator, Quote, Sources } from "../../ui/text";
import { caseAddress, freshID } from "../cases/parts";
import { Opinions } from "./Opinions";

type Looked = Result<"ioc_lookup">["results"][number];

const verdicts = ["malicious", "suspicious", "unknown", "benign"];

export function Lookup() {
  const looking = useMutation({ mutationFn: (text: string) => call("ioc_lookup_all", { values: [text] }) });
  const result = looking.data;
  return (
    <>
      <div className="card padded">
        <Form submit="Look up" onSubmit={(form) => looking.mutateAsync(textOf(form, "values"))}>
          <Field
            label="Addresses, domains, URLs and hashes, or lines of a log"
            hint="They may be defanged. Only the local sources are asked, and nothing is visited."
          >
            <textarea name="values" rows={5} className="mono" spellCheck={false} required />
          </Field>
        </Form>
      </div>
      {result && (
        <>
          {result.no_sources && <Notice warning>There is no source of indicators to look in. Sync the feeds, or import a list.</Notice>}
          <Verdicts results={result.results} />
          {result.unread && <Notice warning>{count(result.unread.length, "line")} held no indicator.</Notice>}
          <Sources coverage={result.coverage} />
        </>
      )}
    </>
  );
}

const latestOf = (looked: Looked) =>
  looked.claims
    .map((claim) => claim.last_seen ?? claim.first_seen ?? claim.reported ?? "")
    .sort()
    .at(-1) ?? "";

const columnsFor = (open: (looked: Looked) => void): Column<Looked>[] => [
  { title: "Verdict", width: "124px", cell: (l) => <Hallmark of={l.verdict} />, sortBy: (l) => -verdicts.indexOf(l.verdict) },
  { title: "Value", below: true, sortBy: (l) => l.value, cell: (l) => <Indicator value={l.value} /> },
  {
    title: "Evidence",
    below: true,
    cell: (l) =>
      [
        ...(l.labels ?? []),
        ...new Set(l.claims.map((claim) => (claim.listed === l.value ? claim.source : `${claim.source} (in ${defang(claim.listed)})`))),
        ...(l.warnings?.slice(0, 1).map((warning) => warning.title) ?? []),
        ...(l.reports ? [`in ${count(l.reports.length + (l.more_reports ?? 0), "report")}`] : []),
      ].join(", ") || <span className="muted">No source lists it</span>,
  },
  { title: "Last seen", width: "104px", minor: true, sortBy: latestOf, cell: (l) => latestOf(l) && day(latestOf(l)) },
  {
    title: "Why",
    width: "72px",
    cell: (l) => (
      <button className="link" aria-label={`Details of ${defang(l.value)}`} onClick={() => open(l)}>
        Details
      </button>
    ),
  },
];

export function Verdicts({ results }: { results: Looked[] }) {
  const [opened, open] = useState<Looked>();
  const columns = useMemo(() => columnsFor(open), []);
  const byVerdict = useMemo(() => Map.groupBy(results, (looked) => looked.verdict), [results]);
  const rows = useMemo(() => verdicts.flatMap((verdict) => byVerdict.get(verdict) ?? []), [byVerdict]);
  const tally = verdicts.map((v) => byVerdict.has(v) && <Status key={v} of={v} label={`${number(byVerdict.get(v)?.length ?? 0)} ${v}`} />);
  return (
    <Card
      title="Indicators"
      total={results.length}
      actions={
        <>
          {tally} <StartCase hits={results.filter(({ verdict }) => verdict === "malicious" || verdict === "suspicious")} />
        </>
      }
      flush
    >
      <Table label="Verdicts" rows={rows} columns={columns} />
      {opened && (
        <Dialog drawer title={defang(opened.value)} onClose={() => open(undefined)}>
          <Detail looked={opened} />
        </Dialog>
      )}
    </Card>
  );
}

function StartCase({ hits }: { hits: Looked[] }) {
  const start = useWrite("case_new", (opened) => navigate(caseAddress(opened.case)));
  if (!useAllowed("case_new") || hits.length === 0) return null;
  const file = { text: hits.map((hit) => hit.value).join("\n") };
  return (
    <DialogButton label="Start a case" title={`Start a case from ${count(hits.length, "hit")}`}>
      {() => (
        <Form submit="Start the case" onSubmit={(form) => start.mutateAsync({ case: freshID(), title: textOf(form, "title"), file })}>
          <Field label="Title" hint="It takes the malicious and the suspicious values.">
            <input name="title" required />
          </Field>
        </Form>
      )}
    </DialogButton>
  );
}

function Detail({ looked }: { looked: Looked }) {
  return (
    <>
      <p>
        <Hallmark of={looked.verdict} /> {defangText(looked.reasons.map(capital).join(" "))}
      </p>
      {looked.dissent?.map((dissent) => (
        <Notice key={dissent}>{defangText(dissent)}</Notice>
      ))}
      {looked.claims.map((claim, i) => (
        <div key={i}>
          <strong>{claim.source}</strong> lists <Indicator value={claim.listed} /> <Marking tlp={claim.tlp} />
          <p className="muted">
            {[
              claim.stance,
              claim.state,
              claim.confidence && `confidence ${claim.confidence}`,
              claim.first_seen && `first seen ${day(claim.first_seen)}`,
              ...(claim.threats ?? []),
              ...(claim.tags ?? []),
            ]
              .filter(Boolean)
              .join(", ")}
          </p>
          {claim.description && <Quote from={claim.source}>{defangText(claim.description)}</Quote>}
        </div>
      ))}
      {looked.reports?.map(({ report, sentence }) => (
        <div key={report.id}>
          <EntityLink entity={{ kind: "report", id: report.id, name: report.title }} /> <Marking tlp={report.tlp} />
          <Quote from={report.source}>{defangText(sentence)}</Quote>
        </div>
      ))}
      <Opinions value={looked.value} />
      <div className="row">
        <EntityActions entity={{ kind: "indicator", id: looked.value, name: looked.value }} />
      </div>
    </>
  );
}
