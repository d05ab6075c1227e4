/** The index of a recording. Each reply is a file of its own, so a visitor loads only what they look at. */
export interface Recording {
  /** When it was made, in milliseconds since 1970. */
  made: number;
  /** The requests' keys. A request's place here is the number of its reply. */
  requests: string[];
}

export interface Reply {
  status: number;
  type: string;
  body: string;
}

export const indexFile = "recording/index.json";
export const replyFile = (place: number) => `recording/${place}.json`;

/** Two requests with the same key get the same reply. */
export function keyOf(method: string, url: string, body: string) {
  return `${method} ${url.slice(url.indexOf("/v1/"))} ${body}`;
}
