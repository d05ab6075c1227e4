import { useState, type ComponentType, type ReactNode } from "react";
import { useMeta } from "../../api/hooks";
import { call } from "../../api/transport";
import type { InboxItem } from "../../api/types";
import { defangText } from "../../text/defang";
import { day, percent } from "../../text/format";
import { Field, Form, textOf } from "../../ui/forms";
import { sendOnControlEnter } from "../../ui/keys";
import { useNow } from "../../ui/text";
import { scoreOf } from "./labels";
import type { Choice } from "./useChoice";

interface FormProps {
  item: InboxItem;
  revision: number;
  choice: Choice;
  send: (request: () => Promise<InboxItem>) => Promise<unknown>;
}

export const forms = { Approve, Reject, Defer, Assign } satisfies Record<string, ComponentType<FormProps>>;
export type Action = keyof typeof forms;

/** A dialog goes by the attribute, which React's autoFocus does not set. */
const focusFirst = (field: HTMLElement | null) => field?.setAttribute("autofocus", "");

interface RulingProps extends FormProps {
  submit: Action;
  request: (ruling: { id: string; revision: number; note: string }, form: FormData) => Promise<InboxItem>;
  children: ReactNode;
}

/** The focus starts in the note, where no single key sends the form. */
function Ruling({ item, revision, send, submit, request, children }: RulingProps) {
  const onSubmit = (form: FormData) => send(() => request({ id: item.id, revision, note: textOf(form, "note") }, form));
  const hint = (
    <>
      <kbd>Ctrl</kbd> <kbd>Enter</kbd> to {submit.toLowerCase()}, <kbd>Esc</kbd> to go back
    </>
  );
  return (
    <div className="ruling" data-closed={!!item.decision} onKeyDown={sendOnControlEnter}>
      <Form submit={submit} danger={submit === "Reject"} onSubmit={onSubmit}>
        <strong>{defangText(item.question)}</strong>
        {children}
        <Field label="Note" hint={!item.decision && hint}>
          <textarea ref={focusFirst} name="note" rows={3} maxLength={2000} />
        </Field>
      </Form>
    </div>
  );
}

function Approve(props: FormProps) {
  const { item, choice } = props;
  const request: RulingProps["request"] = (ruling) => {
    // To the server, naming none means all.
    if (choice.chosen.length === 0) throw new Error("Choose the candidate that is right.");
    return call("inbox_approve", { ...ruling, candidates: choice.chosen });
  };
  return (
    <Ruling {...props} submit="Approve" request={request}>
      <div className="stack tight" role="group" aria-label="Candidates">
        {item.candidates?.map(({ id, label, change, confidence }) => (
          <label key={id} className="option">
            <input
              type={choice.control}
              name="candidate"
              checked={choice.chosen.includes(id)}
              onChange={() => choice.toggle(id)}
              onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
            />
            <span className="grow">
              {defangText(label)}
              {change?.summary !== label && <small>{change ? `Writes: ${defangText(change.summary)}` : "Writes nothing"}</small>}
            </span>
            <span className="muted">{percent(scoreOf(confidence))}</span>
          </label>
        ))}
      </div>
      <p className="muted">What you choose is recorded under your name. A change to the graph can be undone.</p>
    </Ruling>
  );
}

function Reject(props: FormProps) {
  return (
    <Ruling {...props} submit="Reject" request={(ruling) => call("inbox_reject", ruling)}>
      <p className="muted">Nothing is written to the graph, and the question comes back only with new evidence.</p>
    </Ruling>
  );
}

const delays = { Tomorrow: 1, "In 3 days": 3, "In a week": 7, "In 30 days": 30 };

function Defer(props: FormProps) {
  const now = useNow();
  const after = (days: number) => day(new Date(now + days * 24 * 3600_000).toISOString());
  const [until, setUntil] = useState(after(1));
  return (
    <Ruling {...props} submit="Defer" request={(ruling) => call("inbox_defer", { ...ruling, until })}>
      <Field label="Until" hint="It opens anew at the start of that day, in UTC.">
        <input type="date" required min={after(1)} max={after(365)} value={until} onChange={(event) => setUntil(event.target.value)} />
      </Field>
      <div className="chips">
        {Object.entries(delays).map(([label, days]) => (
          <button key={label} type="button" className="chip" aria-pressed={until === after(days)} onClick={() => setUntil(after(days))}>
            {label}
          </button>
        ))}
      </div>
    </Ruling>
  );
}

function Assign({ item, send }: FormProps) {
  const me = useMeta()?.caller.name;
  return (
    <Form submit="Assign" onSubmit={(form) => send(() => call("inbox_assign", { id: item.id, assignee: textOf(form, "assignee") }))}>
      <Field label="To" hint="With no name, it is nobody's. Anyone may still decide it.">
        <input
          ref={focusFirst}
          name="assignee"
          maxLength={100}
          defaultValue={item.assignee ?? me}
          onFocus={(event) => event.target.select()}
        />
      </Field>
    </Form>
  );
}
