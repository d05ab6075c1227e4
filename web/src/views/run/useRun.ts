import { useEffect, useState } from "react";
import { cache } from "../../api/hooks";
import { follow } from "../../api/stream";
import { post, Problem } from "../../api/transport";
import type { Input, ProblemDetails, Step } from "../../api/types";

/** Starts a run on the server, where it goes on whatever becomes of this page, and gives its id. */
export async function startRun<Name extends "ask" | "run_triage">(name: Name, input: Input<Name>) {
  const reply = await post(`/v1/tools/${name}`, input, { Prefer: "respond-async" });
  return ((await reply.json()) as { run: string }).run;
}

export const cancelRun = (id: string) => post(`/v1/runs/${encodeURIComponent(id)}/cancel`, {});

/** What is known of a run so far. */
export interface Progress<Verdict> {
  id: string;
  started?: { question: string; follows?: string };
  steps: Step[];
  verdict?: Verdict;
  ended?: boolean;
  error?: Error;
}

/** Follows a run until it ends, across lost connections and reloads. */
export function useRun<Verdict>(id: string): Progress<Verdict> {
  const [progress, setProgress] = useState<Progress<Verdict>>({ id, steps: [] });
  useEffect(() => {
    const watching = new AbortController();
    let known: Progress<Verdict> = { id, steps: [] };
    const learn = (more: Partial<Progress<Verdict>>) => setProgress((known = { ...known, ...more }));
    const hear = (name: string, data: unknown) => {
      if (name === "started") learn({ started: data as Progress<Verdict>["started"] });
      else if (name === "step") learn({ steps: [...known.steps, data as Step] });
      else if (name === "verdict") learn({ verdict: data as Verdict });
      else if (name === "error") learn({ error: new Problem(data as ProblemDetails) });
      else if (name === "result") learn({ ended: true });
      return name === "result" || name === "error";
    };
    follow(`/v1/runs/${encodeURIComponent(id)}/events`, watching.signal, hear).then(
      () => cache.invalidateQueries({ queryKey: ["list_runs"] }),
      (error: unknown) => learn({ error: error as Error }),
    );
    return () => watching.abort();
  }, [id]);
  return progress.id === id ? progress : { id, steps: [] };
}
