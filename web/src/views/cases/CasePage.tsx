import { useRead } from "../../api/hooks";
import { useQueryParts } from "../../shell/location";
import { defangText } from "../../text/defang";
import { Page } from "../../ui/layout";
import { Marking } from "../../ui/marks";
import { Loaded, Notice } from "../../ui/states";
import { When } from "../../ui/text";
import { Actions } from "./Actions";
import { Entries, Known, Related } from "./context";
import { Doubts, Proposals } from "./doubts";
import { Fact } from "./Fact";
import { Findings, Verdict } from "./findings";
import { Log, Timeline } from "./history";
import { Observables } from "./Observables";
import { CaseLink, type Case } from "./parts";

export default function CasePage({ id }: { id: string }) {
  const query = useRead("case_report", { case: id, limit: 500 });
  const report = query.data;
  const about = report && (
    <span className="row">
      <span>
        {report.case} · {report.status} · {report.assignee ? `with ${report.assignee}` : "unassigned"} · opened{" "}
        <When time={report.opened_at} />
      </span>
      <Marking tlp={report.tlp} />
    </span>
  );
  return (
    <Page title={defangText(report?.title ?? id)} back={["/cases", "Cases"]} about={about}>
      <Loaded query={query}>{(loaded) => <Body report={loaded} />}</Loaded>
    </Page>
  );
}

function Body({ report }: { report: Case }) {
  const [{ fact }, change] = useQueryParts();
  return (
    <>
      <div className="row actions">
        <Actions report={report} />
      </div>
      {report.status === "closed" && <Notice>This case is closed{report.outcome ? `: ${defangText(report.outcome)}` : "."}</Notice>}
      {report.status === "merged" && (
        <Notice>
          This case was merged into <CaseLink to={{ case: report.outcome ?? "" }} />.
        </Notice>
      )}
      <div className="columns">
        <div className="stack">
          <Verdict report={report} />
          <Proposals report={report} />
          <Doubts report={report} />
          <Findings report={report} />
          <Observables report={report} />
        </div>
        <div className="stack">
          <Related report={report} />
          <Timeline id={report.case} />
          <Known report={report} />
          <Entries title="Decisions" report={report} list="decisions" />
          <Entries title="Evidence" report={report} list="evidence" />
          <Entries title="Withdrawn" report={report} list="withdrawn" />
          <Log id={report.case} />
        </div>
      </div>
      {fact && <Fact report={report} factKey={fact} onClose={() => change({ fact: undefined })} />}
    </>
  );
}
