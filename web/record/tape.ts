import type { Page } from "@playwright/test";
import { keyOf, type Reply } from "../src/replay/recording";

interface Tape {
  exchanges: { method: string; url: string; body: string; reply: Reply }[];
  underWay: number;
}

declare const tape: Tape;

/** Has a page keep each request with its reply. The operations that are `refused` never reach the server. */
export async function insertTape(page: Page, refused: string[]) {
  const paths = refused.map((name) => `/v1/tools/${name}`);
  // The stream of events has no end, and a recording has no news.
  await page.addInitScript(keepExchanges, [...paths, "/v1/events/stream"]);
}

/** It runs in the page, which is several times quicker than routing each request through this process. */
function keepExchanges(refused: string[]) {
  const kept: Tape = { exchanges: [], underWay: 0 };
  const send = fetch;
  async function record(url: string, { method = "GET", body = "", headers }: RequestInit & { body?: string }) {
    if (refused.some((path) => url.endsWith(path))) return new Response(null, { status: 501 });
    kept.underWay++;
    const response = await send(url, { method, headers, body: body || undefined });
    const reply = { status: response.status, type: response.headers.get("Content-Type") ?? "", body: await response.text() };
    kept.exchanges.push({ method, url, body, reply });
    kept.underWay--;
    return new Response(reply.body, response);
  }
  Object.assign(window, { tape: kept, fetch: record });
}

/** Waits until the page has had nothing to ask or to load for two frames. */
export function settle(page: Page) {
  return page.evaluate(async () => {
    const deadline = Date.now() + 60_000;
    for (let quiet = 0; quiet < 2;) {
      const before = tape.exchanges.length;
      await new Promise(requestAnimationFrame);
      const isBusy = tape.underWay > 0 || tape.exchanges.length > before || document.querySelector(".spinning, #root:empty");
      quiet = isBusy ? 0 : quiet + 1;
      if (Date.now() > deadline) throw new Error(`${location.hash} never came to rest`);
    }
  });
}

/** The pages' replies by request. A later page's replaces an earlier one's. */
export async function repliesOf(pages: Page[]) {
  const replies = new Map<string, Reply>();
  for (const page of pages) {
    const exchanges = JSON.parse(await page.evaluate(() => JSON.stringify(tape.exchanges))) as Tape["exchanges"];
    for (const { method, url, body, reply } of exchanges) replies.set(keyOf(method, url, body), reply);
  }
  return replies;
}
