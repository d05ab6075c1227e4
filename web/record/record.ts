import { chromium, type Browser } from "@playwright/test";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serve, type Server } from "../e2e/server";
import config from "../playwright.config";
import { insertTape, repliesOf, settle } from "./tape";
import { visitAll, Visitor } from "./tour";

/** Links are followed this far from a menu entry, a tab or an example, and to this many views at each step. */
const depth = 2;
const breadth = 120;
/** After this long, a slow machine records only the views that are one link away. */
const patience = 80_000;

/** Serves the sample with the real binary, walks the real page, and returns what was said between them. */
export async function record() {
  const scratch = await mkdtemp(join(tmpdir(), "assay-recording-"));
  const server = await serve({ scratch });
  let browser: Browser | undefined;
  try {
    browser = await chromium.launch(config.use?.launchOptions);
    const policy = (await fetch(server.url)).headers.get("Content-Security-Policy");
    if (!policy) throw new Error("bin/assay was built without the web app; run make web-static.");
    const replies = await walk(browser, server);
    const home = join(scratch, ...(await readdir(scratch)).filter((name) => name.startsWith("assay-demo-")));
    for (const [request, reply] of replies) {
      reply.body = reply.body.replaceAll(home, "(a temporary folder)").replaceAll(new URL(server.url).host, "127.0.0.1:8420");
      if (reply.status === 429 || reply.status >= 500) throw new Error(`The server answered ${reply.status} to ${request}`);
      if ([server.token, scratch, join(import.meta.dirname, "../..")].some((secret) => (request + reply.body).includes(secret))) {
        throw new Error(`The reply to ${request} holds the token or a local path.`);
      }
    }
    return { replies, policy };
  } finally {
    await browser?.close();
    await server.stop();
    await rm(scratch, { recursive: true });
  }
}

async function walk(browser: Browser, server: Server) {
  const start = Date.now();
  const hasTime = () => Date.now() - start < patience;
  const { tools } = await server.call<{ tools: { name: string; writes?: boolean }[] }>("get_meta");
  const writers = tools.filter((tool) => tool.writes).map((tool) => tool.name);
  const arrive = async (refused: string[]) => {
    // A low window leaves less to paint.
    const page = await browser.newPage({ viewport: { width: 1100, height: 300 }, acceptDownloads: false, reducedMotion: "reduce" });
    await insertTape(page, refused);
    await page.goto(server.link);
    await settle(page);
    return new Visitor(page);
  };

  // Only an example may change the sample.
  const first = await arrive([]);
  const fronts = await visitAll([first], await first.linksIn('nav[aria-label="Views"]'), async (visitor, view) => {
    await visitor.open(view);
    return [view, ...(await visitor.linksIn(".tabs"))];
  });
  const landings = await visitAll([first], fronts, (visitor, view) => visitor.tryExamples(view));

  // New pages remember nothing, so every list is read again, with the examples' runs in it.
  const visitors = await Promise.all([arrive(writers), arrive(writers)]);
  const [visited, seen] = [new Set<string>(), new Set<string>()];
  let views = [...new Set([...fronts, ...landings])];
  for (let step = 0; step <= depth; step++) {
    for (const view of views) visited.add(view);
    const links = await visitAll(visitors, views, async (visitor, view) => {
      if (step > 1 && !hasTime()) return [];
      await visitor.open(view);
      const found = [...(await visitor.lookCloser(seen)), ...(await visitor.linksIn("main"))];
      if (fronts.includes(view)) await visitor.tryFilters();
      await visitor.makeDetours(seen, hasTime);
      return found;
    });
    console.log(`Step ${step}: ${views.length} views, ${Math.round((Date.now() - start) / 1000)} s in all.`);
    views = fairly(links.filter((link) => !visited.has(link) && !needsNoReply.test(link))).slice(0, breadth);
  }
  if (!hasTime()) console.warn("Time ran short, so some of the farther views may not be recorded.");
  return repliesOf([first, ...visitors].map((visitor) => visitor.page));
}

/** The manual is in the bundle, and a drafted question is not asked yet. */
const needsNoReply = /^#\/(docs|ask\?)/;

/** Takes turns among the menu's sections, so that one with many links cannot crowd out the others. */
function fairly(views: string[]) {
  const counts = new Map<string | undefined, number>();
  const turns = views.map((view) => {
    const section = view.split(/[/?]/)[1];
    const turn = counts.get(section) ?? 0;
    counts.set(section, turn + 1);
    return { view, turn };
  });
  return turns.sort((a, b) => a.turn - b.turn).map(({ view }) => view);
}
