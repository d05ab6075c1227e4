import { EventSourceParserStream } from "eventsource-parser/stream";
import { Problem, send } from "./transport";

const pause = 1000;

/**
 * Follows server-sent events until `hear` returns true or the signal ends. Whenever the
 * connection is lost it resumes after the last event, so none is missed or heard twice.
 */
export async function follow(path: string, signal: AbortSignal, hear: (name: string, data: unknown) => boolean, after?: string) {
  const isWanted = () => !signal.aborted;
  while (isWanted()) {
    try {
      const response = await send(path, { signal, headers: after === undefined ? {} : { "Last-Event-ID": after } });
      const events = response.body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
      for (let next = await events?.read(); next?.value; next = await events?.read()) {
        after = next.value.id ?? after;
        if (hear(next.value.event ?? "", JSON.parse(next.value.data))) return await events?.cancel();
      }
    } catch (error) {
      if (error instanceof Problem && !isPassing(error)) throw error;
    }
    if (isWanted()) await new Promise((resume) => setTimeout(resume, pause));
  }
}

/** Whether trying again may help: the server, or a proxy before it, is busy or away. */
export function isPassing(error: Error) {
  return !(error instanceof Problem) || [429, 502, 503, 504].includes(error.status);
}
