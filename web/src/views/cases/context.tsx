import { defangText } from "../../text/defang";
import { number } from "../../text/format";
import { EntityChip } from "../../ui/entities";
import { Card } from "../../ui/layout";
import { Marking, Status } from "../../ui/marks";
import { When } from "../../ui/text";
import { Named } from "./doubts";
import { Author, CaseLink, Cut, FactButton, type Case } from "./parts";

const fewKeys = 3;

function SomeOf({ report, keys, total = keys.length }: { report: Case; keys: string[]; total?: number }) {
  const shown = keys.slice(0, fewKeys);
  return (
    <ul>
      {shown.map((key) => (
        <li key={key}>
          <Named report={report} of={key} />
        </li>
      ))}
      {total > shown.length && <li className="muted">and {number(total - shown.length)} more</li>}
    </ul>
  );
}

export function Related({ report }: { report: Case }) {
  return (
    <Card title="Related cases" total={report.related_cases.length} flush>
      {report.related_cases.length === 0 && <p className="padded muted">No other case holds the same observables.</p>}
      <ul className="rows">
        {report.related_cases.map((other) => (
          <li key={other.case}>
            <div className="grow stack tight">
              <CaseLink to={other} />
              <small>
                <Status of={other.verdict} /> · {other.status} · it also holds: <Marking tlp={other.tlp} />
              </small>
              <SomeOf report={report} keys={other.shared} total={other.shared_total} />
            </div>
          </li>
        ))}
      </ul>
      <Cut report={report} lists={["related_cases"]} />
    </Card>
  );
}

/** What the graph and the reports say of the observables. None of it is scored. */
export function Known({ report }: { report: Case }) {
  if (report.known.length === 0) return null;
  return (
    <Card title="What else is known" total={report.known.length} flush>
      <ul className="rows">
        {report.known.map(({ kind, id, name, uses, source, tlp, about }, i) => (
          <li key={i}>
            <div className="grow stack tight">
              <div>
                {id ? <EntityChip entity={{ kind, id, name }} /> : defangText(name)} <Marking tlp={tlp} />
              </div>
              <small>{defangText([kind, uses && `uses ${uses}`, source].filter(Boolean).join(" · "))}</small>
              <SomeOf report={report} keys={about} />
            </div>
          </li>
        ))}
      </ul>
      <Cut report={report} lists={["known"]} />
    </Card>
  );
}

export function Entries({ title, report, list }: { title: string; report: Case; list: "decisions" | "evidence" | "withdrawn" }) {
  if (report[list].length === 0) return null;
  return (
    <Card title={title} total={report[list].length} flush>
      <ul className="rows">
        {report[list].map((entry) => (
          <li key={entry.seq}>
            <div className="grow">
              <p>
                <FactButton of={entry.key}>{entry.text}</FactButton> <Marking tlp={entry.tlp} />
              </p>
              <small>
                <Author of={entry.author} /> · <When time={entry.asserted_at} /> {entry.note && `· ${entry.note}`}
              </small>
            </div>
          </li>
        ))}
      </ul>
      <Cut report={report} lists={[list]} />
    </Card>
  );
}
