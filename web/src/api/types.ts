import type { components } from "./generated";

type Schemas = components["schemas"];
type NameOf<Key> = Key extends `${infer Name}_input` ? Name : never;

/** The name of an operation in the server's catalogue. */
export type Operation = NameOf<keyof Schemas>;
export type Input<Name extends Operation> = Schemas[`${Name}_input`];
export type Result<Name extends Operation> = Schemas[`${Name}_result`];
export type ProblemDetails = Schemas["problem"];

export type Run = Result<"get_run">;
export type Step = NonNullable<Run["steps"]>[number];
export type Report = Omit<Result<"triage">, "total" | "next_cursor">;
export type Finding = Report["findings"][number];
export type Coverage = Report["coverage"][number];
export type SentFile = NonNullable<Input<"ingest">["file"]>;
export type LoggedEvent = Result<"list_events">["events"][number];
export type InboxItem = Result<"inbox_get">;
export type Candidate = NonNullable<InboxItem["candidates"]>[number];
