import type { Page, Route } from "@playwright/test";
import { keyOf, type Reply } from "../src/replay/recording";

/** Stands between pages and the server, and keeps each reply. */
export class Tape {
  readonly replies = new Map<string, Reply>();
  /** Only an example may change the sample. */
  isWritable = true;
  private readonly writers: Set<string>;

  constructor(writers: string[]) {
    this.writers = new Set(writers.map((name) => `/v1/tools/${name}`));
  }

  /** Records a page's requests. What it returns waits until the page has no more to ask or to draw. */
  async attach(page: Page) {
    let [begun, ended] = [0, 0];
    await page.route("**/v1/**", async (route) => {
      begun++;
      await this.answer(route).finally(() => ended++);
    });
    return async function settle() {
      const deadline = Date.now() + 60_000;
      for (let quiet = 0; quiet < 2;) {
        const before = ended;
        const isBusy = await page.evaluate(async () => {
          await new Promise(requestAnimationFrame);
          return !!document.querySelector(".spinning, #root:empty");
        });
        quiet = isBusy || begun !== before ? 0 : quiet + 1;
        if (Date.now() > deadline) throw new Error(`${new URL(page.url()).hash} never came to rest`);
      }
    };
  }

  private async answer(route: Route) {
    const request = route.request();
    const { pathname } = new URL(request.url());
    // The stream of events has no end, and a recording has no news.
    if (pathname === "/v1/events/stream" || (!this.isWritable && this.writers.has(pathname))) return route.fulfill({ status: 501 });
    const response = await route.fetch();
    const reply = { status: response.status(), type: response.headers()["content-type"] ?? "", body: await response.text() };
    this.replies.set(keyOf(request.method(), request.url(), request.postData() ?? ""), reply);
    await route.fulfill({ response });
  }
}
