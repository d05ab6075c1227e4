import { useRead, useWrite } from "../../api/hooks";
import { defangText } from "../../text/defang";
import { percent } from "../../text/format";
import { Field, filledIn, Form } from "../../ui/forms";
import { Card, Disclosure, Facts } from "../../ui/layout";
import { Marking } from "../../ui/marks";
import { DialogButton } from "../../ui/overlays";
import { Indicator, When } from "../../ui/text";
import { Author, Cut, FactButton, useMay, type Case, type Entry } from "./parts";

/** What agents wrote that counts only once a person accepts it. */
export function Proposals({ report }: { report: Case }) {
  const mayReview = useMay(report, "case_review");
  if (report.pending.length === 0) return null;
  const review = (entries: Entry[], suffix = "") =>
    mayReview && [true, false].map((accept) => <Review key={+accept} id={report.case} entries={entries} accept={accept} suffix={suffix} />);
  return (
    <Card
      title="Pending proposals"
      total={report.pending.length}
      actions={report.pending.length > 1 && review(report.pending, " all")}
      flush
    >
      <ul className="rows case-proposals">
        {report.pending.map((entry) => (
          <li key={entry.seq}>
            <div className="grow">
              <p>
                {entry.text} <Marking tlp={entry.tlp} />
              </p>
              <small>
                <Author of={entry.author} /> · <When time={entry.asserted_at} /> · waits because {entry.note}
              </small>
            </div>
            <div className="row">{review([entry])}</div>
          </li>
        ))}
      </ul>
      <Cut report={report} lists={["pending"]} />
    </Card>
  );
}

/** It names each fact, so that one which arrived since the page was drawn is not settled unseen. */
function Review({ id, entries, accept, suffix }: { id: string; entries: Entry[]; accept: boolean; suffix: string }) {
  const review = useWrite("case_review");
  const label = (accept ? "Accept" : "Reject") + suffix;
  const submit = (form: FormData) =>
    review.mutateAsync({ case: id, accept, facts: entries.map((entry) => entry.seq), ...filledIn(form, "reason") });
  return (
    <DialogButton label={label} title={label}>
      {(close) => (
        <Form submit={label} onSubmit={(form) => submit(form).then(close)}>
          <ul className="bullets">
            {entries.map((entry) => (
              <li key={entry.seq}>{entry.text}</li>
            ))}
          </ul>
          <Field label="Reason" hint="It is kept with your name.">
            <input name="reason" />
          </Field>
        </Form>
      )}
    </DialogButton>
  );
}

/** A fact by its key. The report names findings and observables, and the server is asked for the rest. */
export function Named({ report, of }: { report: Case; of: string }) {
  const name = [...report.findings, ...report.conclusions].find(({ key }) => key === of)?.name;
  const value = report.observables.find(({ key }) => key === of)?.value;
  const label = useRead("case_explain", (name ?? value) ? null : { case: report.case, key: of, limit: 1 }).data?.label;
  return <FactButton of={of}>{value ? <Indicator value={value} /> : defangText(name ?? label ?? "a fact")}</FactButton>;
}

/** What a person should look at twice. */
export function Doubts({ report }: { report: Case }) {
  const { contradictions, not_yet_counted: uncounted, possible_duplicates: duplicates } = report;
  const named = (key?: string) => key && <Named report={report} of={key} />;
  return (
    <Card title="Contradictions" total={contradictions.length}>
      {contradictions.length === 0 && <p className="muted">No sources, findings or conclusions disagree.</p>}
      {contradictions.map(({ kind, about, accuses, clears }, i) => (
        <div key={i} className="stack tight">
          <h3>
            Two {kind} disagree {about && <>about {named(about)}</>}
          </h3>
          <Facts of={{ Accuses: named(accuses), Clears: named(clears) }} />
        </div>
      ))}
      {uncounted.map(({ key, verdict }) => (
        <p key={key}>
          {named(key)} is {verdict.toLowerCase()}, but no finding draws on it, so the score leaves it out.
        </p>
      ))}
      {duplicates.length > 0 && (
        <Disclosure summary={`Possible duplicates (${duplicates.length})`}>
          {duplicates.map(({ finding, of, overlap }) => (
            <p key={finding}>
              {named(finding)} overlaps {named(of)} by {percent(overlap)}.
            </p>
          ))}
        </Disclosure>
      )}
      <Cut report={report} lists={["contradictions", "not_yet_counted", "possible_duplicates"]} />
    </Card>
  );
}
