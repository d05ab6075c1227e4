import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { cache } from "../../api/hooks";
import type { InboxItem } from "../../api/types";
import { minute } from "../../text/format";
import { useKey } from "../../ui/keys";
import { Dialog } from "../../ui/overlays";
import { Notice } from "../../ui/states";
import { forms, type Action } from "./forms";
import type { Choice } from "./useChoice";

const keys: Record<Action, string> = { Approve: "a", Reject: "r", Defer: "d", Assign: "s" };

/** What a colleague's decision would change. */
const standingOf = (item: InboxItem) => (item.decision ? item.status : item.deferred_until);

/** A key or a button only opens a form. Nothing is decided until that is sent. */
export function Decide({ item, choice }: { item: InboxItem; choice: Choice }) {
  // The server refuses a decision if the evidence has changed since its form was opened.
  const [opened, setOpened] = useState<{ action: Action; revision: number }>();
  const [known, setKnown] = useState(standingOf(item));
  const sending = useMutation({
    mutationFn: (request: () => Promise<InboxItem>) => request(),
    onSuccess: (changed) => {
      cache.setQueryData(["inbox_get", { id: item.id }], changed);
      setKnown(standingOf(changed));
      setOpened(undefined);
    },
    // After a conflict too, to show who came first.
    onSettled: () => void cache.invalidateQueries(),
  });
  const overtaken = !sending.isPending && standingOf(item) && standingOf(item) !== known && <Overtaken item={item} />;
  const Fields = opened && forms[opened.action];
  return (
    <>
      {!opened && overtaken}
      {!item.decision && (
        <div className="row" role="group" aria-label="Decide">
          {(Object.keys(keys) as Action[]).map((action) => (
            <ActionButton key={action} action={action} open={() => setOpened({ action, revision: item.revision })} />
          ))}
        </div>
      )}
      {Fields && (
        <Dialog title={`${opened.action} ${item.id}`} onClose={() => setOpened(undefined)}>
          {overtaken}
          <Fields item={item} revision={opened.revision} choice={choice} send={sending.mutateAsync} />
        </Dialog>
      )}
    </>
  );
}

function ActionButton({ action, open }: { action: Action; open: () => void }) {
  useKey(keys[action], open);
  return (
    <button className={action === "Approve" ? "primary" : undefined} aria-keyshortcuts={keys[action]} onClick={open}>
      {action} <kbd aria-hidden>{keys[action]}</kbd>
    </button>
  );
}

function Overtaken({ item }: { item: InboxItem }) {
  return (
    <div role="alert">
      <Notice warning>
        {item.decision ? (
          <>
            <strong>
              {item.decision.by} {item.status} this first
            </strong>
            , at {minute(item.decision.at)}. That decision stands, and none of yours was applied.
          </>
        ) : (
          <>
            <strong>Someone else deferred this</strong> while you had it open. You can still decide it.
          </>
        )}
      </Notice>
    </div>
  );
}
