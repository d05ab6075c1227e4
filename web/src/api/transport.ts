import { createStore } from "./store";
import { setToken, token } from "./token";
import type { Input, Operation, ProblemDetails, Result } from "./types";

/** An answer from the server that was not a success. Its message is written for people. */
export class Problem extends Error {
  readonly status: number;
  readonly mistakes: string[];

  constructor(details: Pick<ProblemDetails, "status" | "detail" | "instance" | "errors">) {
    super(details.instance ? `${details.detail} (${details.instance})` : details.detail);
    this.status = details.status;
    this.mistakes = details.errors?.map((mistake) => mistake.message) ?? [];
  }
}

/** False from a request that got no answer until the next that gets one. */
export const connected = createStore(true);

/** The static build answers from its recording here. */
export const network = { fetch: (url: string, init: RequestInit) => fetch(url, init) };

/** Sends a request to a path beside the page. */
export async function send(
  path: string,
  init: Omit<RequestInit, "headers"> & { headers?: Record<string, string> } = {},
): Promise<Response> {
  const secret = token.get();
  let response: Response;
  try {
    response = await network.fetch(`.${path}`, { ...init, headers: { ...init.headers, Authorization: `Bearer ${secret ?? ""}` } });
  } catch (cause) {
    if (init.signal?.aborted) throw cause;
    connected.set(false);
    throw new Error("The server did not answer.", { cause });
  }
  connected.set(true);
  if (response.ok) return response;
  if (response.status === 401 && token.get() === secret) setToken(null);
  if (response.headers.get("Content-Type") === "application/problem+json") throw new Problem((await response.json()) as ProblemDetails);
  throw new Problem({ status: response.status, detail: `The server answered ${response.status}.` });
}

export function post(path: string, input: object, headers: Record<string, string> = {}, signal?: AbortSignal) {
  return send(path, { method: "POST", body: JSON.stringify(input), headers: { "Content-Type": "application/json", ...headers }, signal });
}

export async function call<Name extends Operation>(name: Name, input: Input<Name>, signal?: AbortSignal): Promise<Result<Name>> {
  return (await (await post(`/v1/tools/${name}`, input, {}, signal)).json()) as Result<Name>;
}
