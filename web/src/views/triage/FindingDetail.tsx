import { use, useState } from "react";
import { save } from "../../api/files";
import { useAllowed, useWrite } from "../../api/hooks";
import type { Finding, Input } from "../../api/types";
import { capital, percent } from "../../text/format";
import { EntityActions, EntityLink } from "../../ui/entities";
import { Field, FileDrop, Form, textOf } from "../../ui/forms";
import { Disclosure, Facts } from "../../ui/layout";
import { Hallmark, titleOf } from "../../ui/marks";
import { Notice } from "../../ui/states";
import { Outside, Quote, Unverified } from "../../ui/text";
import { SSVC } from "./Ladder";

interface DetailProps {
  finding: Finding;
  accepting?: { asset?: string };
  onAccepted: () => void;
}

export function FindingDetail({ finding, accepting, onAccepted }: DetailProps) {
  const { component, rating, epss, kev, suppression } = finding;
  const entity = { kind: "vulnerability", id: finding.id, name: finding.id };
  return (
    <>
      <p>
        <Hallmark of={finding.decision} /> because {finding.reason}.
      </p>
      <p>
        <strong>{capital(finding.action)}</strong>
      </p>
      {finding.title && <Quote from="the advisory">{finding.title}</Quote>}
      {finding.notes?.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      {suppression && (
        <Notice>
          {titleOf(suppression.status)}
          {suppression.owner && ` by ${suppression.owner}`}
          {suppression.expires && ` until ${suppression.expires}`}: {suppression.reason ?? suppression.justification} ({suppression.source})
        </Notice>
      )}
      <Facts
        of={{
          Record: <EntityLink entity={entity} />,
          Rule: <code>{finding.rule}</code>,
          Component: component && `${component.name} ${component.version}`,
          Match: finding.match,
          "Found in": component?.locations?.map((place, i) => (
            <p key={i}>
              {[place.file, place.line && `line ${place.line}`, place.address].filter(Boolean).join(", ")}{" "}
              <small>{place.paths?.[0]?.join(" → ")}</small>
            </p>
          )),
          "Also known as": finding.aliases.join(", "),
          Severity: rating && `${titleOf(rating.severity)} ${rating.score?.toFixed(1) ?? ""}, by ${rating.source}`,
          Vector: rating?.vector && <code>{rating.vector}</code>,
          EPSS: epss && `${percent(epss.probability)} (percentile ${percent(epss.percentile)}), on ${epss.date}`,
          KEV: kev && `Since ${kev.date_added}, due ${kev.due_date}${kev.ransomware ? ", used by ransomware" : ""}`,
          Deadline: finding.bod_26_04?.text,
          Exploits: finding.exploits?.map((exploit) => (
            <p key={exploit.url}>
              <Outside href={exploit.url}>{exploit.source}</Outside> <small>{exploit.kind}</small>
            </p>
          )),
          Weaknesses: finding.weaknesses?.join(", "),
          Techniques: finding.attack?.techniques.map((technique) => (
            <p key={technique.id}>
              <EntityLink entity={{ ...technique, kind: "technique" }} /> {technique.inferred && <span className="tag">inferred</span>}
            </p>
          )),
        }}
      />
      {finding.ssvc && <SSVC points={finding.ssvc} />}
      {kev && <Quote from="CISA's required action">{kev.required_action}</Quote>}
      {!use(Unverified) && (
        <div className="row">
          <EntityActions entity={entity} />
        </div>
      )}
      {accepting && <AcceptRisk finding={finding} asset={accepting.asset} onAccepted={onAccepted} />}
    </>
  );
}

function AcceptRisk({ finding, asset, onAccepted }: { finding: Finding; asset?: string; onAccepted: () => void }) {
  const [earlier, setEarlier] = useState<File[]>([]);
  const accept = useWrite("accept_risk", ({ risks }) => (risks ? save("assay-risks.toml", risks) : onAccepted()));
  if (!useAllowed("accept_risk")) return null;
  const submit = async (form: FormData) =>
    accept.mutateAsync({
      id: finding.id,
      decision: (finding.at_least ?? finding.decision) as Input<"accept_risk">["decision"],
      package: finding.component?.name,
      owner: textOf(form, "owner"),
      reason: textOf(form, "reason"),
      expires: `${textOf(form, "days")}d`,
      risks: await earlier[0]?.text(),
      asset,
    });
  return (
    <Disclosure summary="Accept this risk">
      <Form submit={asset ? `Accept on ${asset}` : "Accept, and save the file"} onSubmit={submit}>
        <p className="muted">It covers the id's aliases and later versions, and lapses early if the decision rises.</p>
        <div className="fields">
          <Field label="Owner">
            <input name="owner" required />
          </Field>
          <Field label="For how many days">
            <input name="days" type="number" min={1} max={3650} defaultValue={30} required />
          </Field>
        </div>
        <Field label="Reason">
          <textarea name="reason" rows={2} required />
        </Field>
        {!asset && <FileDrop files={earlier} onChange={setEarlier} label="Your file of accepted risks, if there is one to add to" />}
        {accept.data?.risks && (
          <Notice>
            Commit the saved file as <code>.assay-risks.toml</code>, or drop it beside the input of the next triage.
          </Notice>
        )}
      </Form>
    </Disclosure>
  );
}
