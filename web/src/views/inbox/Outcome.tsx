import { Link } from "wouter";
import { useAllowed, useWrite } from "../../api/hooks";
import type { InboxItem } from "../../api/types";
import { defangText } from "../../text/defang";
import { capital, minute } from "../../text/format";
import { Card } from "../../ui/layout";
import { Confirm } from "../../ui/overlays";
import { Quote } from "../../ui/text";

/** Who decided an item, and what that wrote. */
export function Outcome({ item, decision }: { item: InboxItem; decision: NonNullable<InboxItem["decision"]> }) {
  const undo = useWrite("undo_graph_edit");
  const mayUndo = useAllowed("undo_graph_edit");
  return (
    <Card title={`${capital(item.status)} by ${decision.by}`} actions={<small>{minute(decision.at)}</small>}>
      {decision.note && <Quote from={decision.by}>{defangText(decision.note)}</Quote>}
      {!decision.edits && <p className="muted">Nothing was written to the graph.</p>}
      {item.written?.map(({ id, summary, confidence, undone }) => (
        <div key={id} className="row">
          <div className="grow">
            <p>{undone ? <s>{defangText(summary)}</s> : defangText(summary)}</p>
            <small>
              {undone ? `Undone by ${undone.author} at ${minute(undone.at)}` : `In the graph as ${id}, with confidence ${confidence}`}
            </small>
          </div>
          {!undone && mayUndo && (
            <Confirm label="Undo" title="Take this out of the graph?" act={() => undo.mutateAsync({ id })}>
              {defangText(summary)}. The edit stays on record, and research does not make it again.
            </Confirm>
          )}
        </div>
      ))}
      {decision.resumed && <Link href={`/ask/${decision.resumed}`}>Read the research that followed</Link>}
    </Card>
  );
}
