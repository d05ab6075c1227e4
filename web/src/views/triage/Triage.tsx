import { useQuery } from "@tanstack/react-query";
import { Printer } from "lucide-react";
import { useRoute } from "wouter";
import { useRead } from "../../api/hooks";
import { call } from "../../api/transport";
import type { Report } from "../../api/types";
import { duration, minute, withoutFolders } from "../../text/format";
import { Export } from "../../ui/Export";
import { Disclosure, Page } from "../../ui/layout";
import { Failure, Loaded } from "../../ui/states";
import { Grounding, History, LiveSteps, Thumbs, Waterfall } from "../run/parts";
import { ReplayButton } from "../run/Replay";
import { useRun } from "../run/useRun";
import { Intake } from "./Intake";
import { ReportView, Verdict } from "./Report";
import { ShareButton } from "./Shared";

export default function Triage() {
  const run = useRoute("/triage/:run")[1]?.run;
  if (run) return <TriageRun key={run} id={run} />;
  return (
    <Page title="Triage" about="Decide how urgent vulnerabilities are, from an id, a product, an SBOM, a lockfile or a scan.">
      <div className="columns">
        <Intake />
        <div className="stack">
          <History kind="triage" />
          <History kind="gate" />
        </div>
      </div>
    </Page>
  );
}

type Subject = { run: string } | { asset: string; at?: string };

/** A run's or an asset's report with every finding, where the operations give a page. */
export function useWholeReport(subject: Subject | null) {
  return useQuery({
    queryKey: ["export_report", subject],
    queryFn: async ({ signal }) => JSON.parse((await call("export_report", { ...subject }, signal)).content) as Report,
    enabled: !!subject,
    // A run never changes.
    staleTime: subject && "run" in subject ? "static" : 10_000,
  });
}

export function ReportActions({ subject, report }: { subject: Subject; report: Report }) {
  return (
    <>
      <Export
        formats={{ markdown: "Markdown", json: "JSON", sarif: "SARIF", openvex: "OpenVEX" }}
        write={(format) => call("export_report", { ...subject, format })}
      />
      <button onClick={() => print()}>
        <Printer /> Print
      </button>
      <ShareButton report={report} />
    </>
  );
}

function TriageRun({ id }: { id: string }) {
  const progress = useRun<Report>(id);
  const run = useRead("get_run", progress.ended ? { run: id } : null).data;
  const report = useWholeReport(progress.ended ? { run: id } : null);
  return (
    <Page
      title={withoutFolders((run ?? progress.started)?.question ?? "Triage")}
      back={["/triage", "Triage"]}
      about={run && `Triaged ${minute(run.started)}, in ${duration(run.took_micros)}`}
      actions={
        report.data && (
          <>
            <ReplayButton run={id} />
            <ReportActions subject={{ run: id }} report={report.data} />
          </>
        )
      }
    >
      {progress.error ? (
        <Failure error={progress.error} />
      ) : !progress.ended ? (
        <>
          <LiveSteps id={id} steps={progress.steps} />
          {progress.verdict && <Verdict report={progress.verdict} />}
        </>
      ) : (
        <Loaded query={report}>
          {(whole) => (
            <ReportView report={whole} acceptsRisks>
              {run && (
                <div className="on-screen">
                  <div className="row">
                    <Grounding run={run} /> <Thumbs run={run} />
                  </div>
                  <Disclosure summary="Steps">
                    <Waterfall steps={run.steps ?? []} />
                  </Disclosure>
                </div>
              )}
            </ReportView>
          )}
        </Loaded>
      )}
    </Page>
  );
}
