import { useRead } from "../../api/hooks";
import { useQueryParts } from "../../shell/location";
import { defang } from "../../text/defang";
import { number, words } from "../../text/format";
import { Card } from "../../ui/layout";
import { Status, titleOf } from "../../ui/marks";
import { Empty, Loaded } from "../../ui/states";
import { Table, type Column } from "../../ui/Table";
import { Indicator } from "../../ui/text";
import { Canvas } from "../graph/Canvas";
import { lineID, type Colour, type Dot, type Drawing } from "../graph/drawing";
import { unique } from "../graph/fold";
import { Shape, type ShapeName } from "../graph/shapes";
import { Cut, decisionWords, FactButton, type Case, type Observable } from "./parts";

const shapes: Record<string, ShapeName | undefined> = {
  domain: "tool",
  url: "tactic",
  email: "technique",
  ipv4: "malware",
  ipv6: "malware",
  user: "actor",
  host: "asset",
  file: "report",
  hash: "software",
};
const shapeOf = (type: string) => (Object.hasOwn(shapes, type) ? shapes[type] : undefined) ?? "indicator";
const colours: Record<string, Colour | undefined> = { MALICIOUS: "danger", SUSPICIOUS: "warning", NOTABLE: "watch", SAFE: "good" };

const mostDrawn = 24;

function dotOf({ key, type, value, verdict }: Observable): Dot {
  return { id: key, label: defang(value), note: colours[verdict] && titleOf(verdict), shape: shapeOf(type), colour: colours[verdict] };
}

/** The strongest observables as a picture of what led to what, and all of them as a list. */
export function Observables({ report }: { report: Case }) {
  const [{ fact }, change] = useQueryParts();
  const context = useRead("case_relation_context", { case: report.case, limit: 500 });
  const { root = "", relations = [] } = context.data ?? {};
  const drawn = report.observables.slice(0, mostDrawn);
  const dots = drawn.map(dotOf);
  if (relations.some(({ parent }) => parent === root)) dots.unshift({ id: root, label: "The case", shape: "campaign", role: "hub" });
  const isDrawn = (key: string) => dots.some((dot) => dot.id === key);
  const lines = relations
    .filter(({ parent, child }) => isDrawn(parent) && isDrawn(child))
    .map(({ parent, child, kind }) => ({ from: parent, to: child, label: words(kind) }));
  const drawing: Drawing = { layout: "tree", dots, lines: unique(lines, (line) => lineID(line.from, line.to)) };

  const values = new Map(report.observables.map(({ key, value }) => [key, defang(value)])).set(root, "the case");
  const columns: Column<Observable>[] = [
    {
      title: "Observable",
      sortBy: (row) => row.value,
      cell: (row) => (
        <>
          <FactButton of={row.key}>
            <Indicator value={row.value} />
          </FactButton>{" "}
          {row.internal && <span className="tag">internal</span>}{" "}
          {decisionWords[row.decision ?? ""] && <span className="tag">{decisionWords[row.decision ?? ""]}</span>}
          <small className="one-line">
            {[
              row.type,
              ...relations
                .filter(({ child }) => child === row.key)
                .map(({ kind, parent }) => `${words(kind)}${kind === "related-to" ? "" : " from"} ${values.get(parent) ?? "another"}`),
            ].join(" · ")}
          </small>
        </>
      ),
    },
    { title: "Verdict", width: "108px", cell: ({ verdict }) => <Status of={verdict} /> },
    { title: "Score", width: "64px", numeric: true, minor: true, sortBy: (row) => row.score, cell: (row) => number(row.score) },
  ];
  return (
    <Card title="Observables" total={report.observables.length} flush>
      {drawn.length === 0 ? (
        <Empty title="No observables yet">Add material, or name one in a finding.</Empty>
      ) : (
        <div className="case-graph">
          <Loaded query={context}>
            {() => <Canvas drawing={drawing} picked={fact} onPick={(key) => key && key !== root && change({ fact: key })} />}
          </Loaded>
          <p className="legend">
            {[...new Set(drawn.map(({ type }) => type))].map((type) => (
              <span key={type}>
                <Shape of={shapeOf(type)} /> {words(type)}
              </span>
            ))}
            <span>An arrow goes to what was found through it.</span>
            {report.observables.length > mostDrawn && <span>The {mostDrawn} strongest are drawn.</span>}
            {context.data?.next_cursor && <span>Only the first 500 links are shown.</span>}
          </p>
          <Table label="Observables" rows={report.observables} columns={columns} />
          <Cut report={report} lists={["observables"]} />
        </div>
      )}
    </Card>
  );
}
