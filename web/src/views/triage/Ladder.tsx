import { Link } from "wouter";
import type { Finding, Report } from "../../api/types";
import { capital, words } from "../../text/format";
import { Card, Facts } from "../../ui/layout";
import { Status, toneOf } from "../../ui/marks";
import rungs from "./rungs.json";

/** Shows where the server's decision stands among the rules. It decides nothing. */
export function Ladder({ report }: { report: Report }) {
  const driver = report.findings.find((finding) => finding.id === report.driver);
  if (driver?.ssvc && report.policy === "cisa") {
    return (
      <Card title="CISA's table" actions={<Link href="/docs/terms?at=ssvc">SSVC</Link>}>
        <SSVC points={driver.ssvc} />
      </Card>
    );
  }
  const byRule = Map.groupBy(report.findings, (finding) => finding.rule);
  return (
    <Card title="The ladder" actions={<small>The first rule that holds decides</small>} flush>
      <ol className="ladder">
        {rungs.map(([decision = "", rule = "", label], i) => (
          <li key={rule} data-tone={toneOf(decision)} aria-current={rule === report.rule || undefined}>
            <span className={decision === rungs[i - 1]?.[0] && rule !== report.rule ? "repeated" : undefined}>
              <Status of={decision} />
            </span>
            <span>{label}</span>
            <span>{byRule.get(rule)?.length}</span>
          </li>
        ))}
      </ol>
    </Card>
  );
}

export function SSVC({ points }: { points: NonNullable<Finding["ssvc"]> }) {
  const described = Object.entries(points).map(([name, point]) => [
    capital(words(name)),
    <>
      {point.value} {point.assumed ? <span className="tag">assumed</span> : <small>{point.source}</small>}
    </>,
  ]);
  return <Facts of={Object.fromEntries(described) as Record<string, React.ReactNode>} />;
}
