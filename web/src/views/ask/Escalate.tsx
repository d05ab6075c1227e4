import { Hand } from "lucide-react";
import { Link } from "wouter";
import { useAllowed, useWrite } from "../../api/hooks";
import { Field, Form, textOf } from "../../ui/forms";
import { DialogButton } from "../../ui/overlays";

export function Escalate({ run }: { run: string }) {
  const escalating = useWrite("escalate_run");
  if (!useAllowed("escalate_run")) return null;
  if (escalating.data) return <Link href={`/inbox/${escalating.data.id}`}>In the inbox as {escalating.data.id}</Link>;
  const label = (
    <>
      <Hand /> Escalate
    </>
  );
  return (
    <DialogButton className="quiet" label={label} title="Put this answer before a person">
      {() => (
        <Form submit="Escalate" onSubmit={(form) => escalating.mutateAsync({ run, why: textOf(form, "why") })}>
          <Field label="What should they look at?" hint="It waits in the inbox, with its evidence, until someone decides.">
            <textarea name="why" rows={3} maxLength={2000} />
          </Field>
        </Form>
      )}
    </DialogButton>
  );
}
