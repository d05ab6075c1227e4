import { useState } from "react";
import { toSent } from "../../api/files";
import { useWrite } from "../../api/hooks";
import type { Result } from "../../api/types";
import { navigate, to } from "../../shell/location";
import { count } from "../../text/format";
import { Field, FileDrop, filledIn, Form, Options, textOf } from "../../ui/forms";
import { Notice } from "../../ui/states";

type Asset = Result<"get_asset">["asset"];

const contextFields = ["owner", "criticality", "exposure", "sector"] as const;

function ContextFields({ asset }: { asset?: Asset }) {
  return (
    <div className="fields">
      <Field label="Owner">
        <input name="owner" defaultValue={asset?.owner} />
      </Field>
      <Field label="Sector">
        <input name="sector" defaultValue={asset?.sector} placeholder="such as healthcare" />
      </Field>
      <Field label="Exposure">
        <select name="exposure" defaultValue={asset?.exposure}>
          <Options of={[["", "not known"], "internet", "internal"]} />
        </select>
      </Field>
      <Field label="Criticality" hint="With one, CISA's table decides.">
        <select name="criticality" defaultValue={asset?.criticality}>
          <Options of={[["", "not known"], "low", "medium", "high", "critical"]} />
        </select>
      </Field>
    </div>
  );
}

export function AssetForm({ asset, onSaved }: { asset?: Asset; onSaved: () => void }) {
  const [files, setFiles] = useState<File[]>([]);
  const update = useWrite("update_asset", (_, input) => {
    onSaved();
    navigate(to("/inventory", { asset: input.asset }), { replace: !!asset });
  });
  const submit = async (form: FormData) =>
    update.mutateAsync({
      // The server leaves a field that is not given as it was, and empties one that is "unknown".
      ...Object.fromEntries(contextFields.filter((field) => asset?.[field]).map((field) => [field, "unknown"])),
      ...filledIn(form, "software", ...contextFields),
      asset: asset?.name ?? textOf(form, "name"),
      files: await Promise.all(files.map(toSent)),
    });
  return (
    <Form submit="Save" onSubmit={submit}>
      {!asset && (
        <Field label="Name">
          <input name="name" required />
        </Field>
      )}
      <FileDrop multiple files={files} onChange={setFiles} label="Drop or choose an SBOM, a lockfile, a scan or OpenVEX" />
      <Field label="Software, in words" hint={asset && "A new SBOM, scan or list of software replaces the last of its kind."}>
        <input name="software" placeholder="Apache 2.4.49, OpenSSL 1.0.1" />
      </Field>
      <ContextFields asset={asset} />
    </Form>
  );
}

export function ImportForm() {
  const [files, setFiles] = useState<File[]>([]);
  const importing = useWrite("import_assets");
  const submit = async (form: FormData) => {
    if (!files[0]) throw new Error("Add a CSV or an Nmap scan.");
    return importing.mutateAsync({ ...filledIn(form, ...contextFields), file: await toSent(files[0]) });
  };
  return (
    <Form submit="Import" onSubmit={submit}>
      <FileDrop files={files} onChange={setFiles} label="Drop or choose a CSV with a column of names, or an Nmap scan" />
      <p className="muted">These apply wherever the file says nothing:</p>
      <ContextFields />
      {importing.data && (
        <Notice>
          Imported {count(importing.data.assets.length, "asset")}. {importing.data.notes?.join(". ")}
        </Notice>
      )}
    </Form>
  );
}
