import { useMutation, useQuery } from "@tanstack/react-query";
import { Link2 } from "lucide-react";
import type { Report } from "../../api/types";
import { Brand } from "../../shell/Menu";
import { minute } from "../../text/format";
import { Field } from "../../ui/forms";
import { Page } from "../../ui/layout";
import { DialogButton } from "../../ui/overlays";
import { Failure, Fallback, Loaded, Loading, Notice } from "../../ui/states";
import { Unverified } from "../../ui/text";
import { packForLink, unpack } from "./packing";
import { ReportView } from "./Report";

export function ShareButton({ report }: { report: Report }) {
  return (
    <DialogButton
      title="Share a copy"
      label={
        <>
          <Link2 /> Share
        </>
      }
    >
      {() => <ShareLink report={report} />}
    </DialogButton>
  );
}

function ShareLink({ report }: { report: Report }) {
  const packing = useQuery({ queryKey: ["link"], queryFn: () => packForLink(report), gcTime: 0 });
  const copying = useMutation({ mutationFn: (link: string) => navigator.clipboard.writeText(link) });
  return (
    <Loaded query={packing}>
      {({ packed, cut }) => {
        const link = `${location.origin}${location.pathname}#/shared/${packed}`;
        return (
          <>
            <p>The link holds the report itself, so it needs no sign-in and cannot be taken back. It names your components.</p>
            {cut && <Notice warning>{cut}</Notice>}
            <Field label="Link">
              <input readOnly className="mono" value={link} onFocus={(event) => event.target.select()} />
            </Field>
            <div className="row">
              <button className="primary" onClick={() => copying.mutate(link)}>
                Copy
              </button>
              <span role="status">{copying.isSuccess ? "Copied." : copying.isError && "The browser refused; copy it from the field."}</span>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

const damaged = "This link is damaged or cut short. Ask for it again, or for an export.";

/** A report from a link. Anyone can make one, so nothing in it is followed or believed. */
export default function Shared({ packed }: { packed: string }) {
  const copy = useQuery({ queryKey: ["shared", packed], queryFn: () => unpack(packed), retry: false });
  return (
    <Unverified value>
      <Page title="A shared triage" actions={<Brand />}>
        <Notice warning>
          <strong>Unverified copy.</strong> It came in the link, not from a server, and whoever sent it could have changed it.
        </Notice>
        {copy.isPending && <Loading />}
        <Failure error={copy.error && new Error(damaged)} />
        <Fallback resetBy={packed} message={damaged}>
          {copy.isSuccess && <Copy report={copy.data} />}
        </Fallback>
      </Page>
    </Unverified>
  );
}

function Copy({ report }: { report: Report }) {
  return (
    <>
      <p className="muted">
        {report.inputs.map((input) => input.name ?? input.format).join(", ")}, as of {minute(report.created)}
      </p>
      <ReportView report={report} />
    </>
  );
}
