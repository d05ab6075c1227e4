import { useRef } from "react";
import { useAllowed, useWrite } from "../../api/hooks";
import type { InboxItem } from "../../api/types";
import { defangText } from "../../text/defang";
import { Form, textOf } from "../../ui/forms";
import { useKey } from "../../ui/keys";
import { Card } from "../../ui/layout";
import { When } from "../../ui/text";

export function Notes({ item }: { item: InboxItem }) {
  const add = useWrite("inbox_note");
  const mayWrite = useAllowed("inbox_note");
  const field = useRef<HTMLInputElement>(null);
  useKey("n", () => field.current?.focus());
  return (
    <Card title="Notes" total={item.notes?.length} actions={mayWrite && <kbd>n</kbd>}>
      {item.notes?.map((note, i) => (
        <div key={i}>
          <small>
            {note.author}, <When time={note.at} />
          </small>
          <p className="note">{defangText(note.text)}</p>
        </div>
      )) ?? <p className="muted">There are none yet.</p>}
      {mayWrite && (
        <Form inline submit="Add" onSubmit={(form) => add.mutateAsync({ id: item.id, text: textOf(form, "text") })}>
          <input
            ref={field}
            name="text"
            aria-label="New note"
            placeholder="Add a note"
            autoComplete="off"
            maxLength={2000}
            required
            onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
          />
        </Form>
      )}
    </Card>
  );
}
