import { useMutation } from "@tanstack/react-query";
import { FileUp, LoaderCircle, X } from "lucide-react";
import { useId, useState, type ReactNode } from "react";
import { size } from "../text/format";
import { Failure } from "./states";

export function textOf(form: FormData, name: string) {
  const value = form.get(name);
  return typeof value === "string" ? value.trim() : "";
}

/** The fields that are filled in, by name. */
export function filledIn<Name extends string>(form: FormData, ...names: Name[]) {
  return Object.fromEntries(names.map((name) => [name, textOf(form, name)]).filter(([, value]) => value)) as Partial<Record<Name, string>>;
}

interface FormProps {
  submit: string;
  /** What it throws is shown, and what the user typed stays. */
  onSubmit: (form: FormData) => unknown;
  /** The fields and the button share a line, and are emptied after a success. */
  inline?: boolean;
  danger?: boolean;
  children?: ReactNode;
}

export function Form({ submit, onSubmit, inline, danger, children }: FormProps) {
  const sending = useMutation({
    mutationFn: async (form: HTMLFormElement) => {
      await onSubmit(new FormData(form));
      if (inline) form.reset();
    },
  });
  return (
    <form
      className={inline ? "inline-form" : "stack"}
      onSubmit={(event) => {
        event.preventDefault();
        // A dialog's form may be inside another in React's tree.
        event.stopPropagation();
        if (!sending.isPending) sending.mutate(event.currentTarget);
      }}
    >
      {children}
      <Failure error={sending.error} />
      <div className="row">
        <button className={danger ? "danger" : inline ? undefined : "primary"} aria-disabled={sending.isPending}>
          {sending.isPending && <LoaderCircle className="spinning" />} {submit}
        </button>
      </div>
    </form>
  );
}

export function Field({ label, hint, children }: { label: string; hint?: ReactNode; children: ReactNode }) {
  return (
    <div className="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

/** A select's choices. Each is a value, or a value and its label. */
export function Options({ of }: { of: readonly (string | readonly [value: string, label: string])[] }) {
  return of.map((choice) => {
    const [value, label] = typeof choice === "string" ? [choice, choice] : choice;
    return (
      <option key={value} value={value}>
        {label}
      </option>
    );
  });
}

export const markings = ["clear", "green", "amber", "amber+strict", "red"].map((level) => [level, `TLP:${level.toUpperCase()}`] as const);

interface FileDropProps {
  label: string;
  files: File[];
  onChange: (files: File[]) => void;
  multiple?: boolean;
}

export function FileDrop({ label, files, onChange, multiple }: FileDropProps) {
  const [isOver, setOver] = useState(false);
  const id = useId();
  const add = (more: FileList | null) => onChange(multiple ? [...files, ...(more ?? [])] : [...(more ?? [])].slice(0, 1));
  return (
    <div
      className="drop"
      data-over={isOver}
      onDragLeave={() => setOver(false)}
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        add(event.dataTransfer.files);
      }}
    >
      <input
        id={id}
        type="file"
        className="unseen"
        multiple={multiple}
        onChange={(event) => {
          add(event.target.files);
          event.target.value = "";
        }}
      />
      <label htmlFor={id}>
        <FileUp /> {label}
      </label>
      {files.map((file, i) => (
        <span key={i} className="chip">
          {file.name} <small>{size(file.size)}</small>
          <button type="button" className="quiet" aria-label={`Remove ${file.name}`} onClick={() => onChange(files.toSpliced(i, 1))}>
            <X />
          </button>
        </span>
      ))}
    </div>
  );
}
