import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { expect, expectAccessible, test as base } from "./fixtures";

const web = join(import.meta.dirname, "..");
const types: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** `site` is what `make web-static` wrote, in a subfolder of a plain file server. */
const test = base.extend<{ site: string }>({
  site: async ({ page }, use) => {
    const missing: string[] = [];
    const server = createServer((request, response) => {
      const { pathname } = new URL(request.url ?? "", "http://127.0.0.1");
      readFile(join(web, pathname)).then(
        (content) => response.writeHead(200, { "Content-Type": types[extname(pathname)] ?? "application/octet-stream" }).end(content),
        () => response.writeHead(404).end(String(missing.push(pathname))),
      );
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}/static/index.html`);
    await page.close();
    server.close();
    expect(missing).toEqual([]);
  },
});

test("every view and example of the recording works with no server, a year later", async ({ page, site }) => {
  await page.clock.setSystemTime(Date.now() + 365 * 24 * 3600_000);
  const expectWhole = async () => {
    await expect(page.getByRole("heading", { level: 1 }).first()).toBeVisible();
    await expect(page.locator(".spinning")).toHaveCount(0);
    await expect(page.getByRole("alert")).toHaveCount(0);
    await expect(page.getByRole("complementary", { name: "Recording" })).toBeInViewport();
  };
  await page.goto(site);
  await expect(page.locator("meta[http-equiv=Content-Security-Policy]")).toHaveAttribute("content", /script-src 'self';/);
  await expect(page.getByRole("link", { name: "Open escalations" })).toContainText("4");
  await expectAccessible(page);
  let tried = 0;
  for (const entry of await page.getByRole("navigation", { name: "Views" }).getByRole("link").all()) {
    await entry.click();
    await expectWhole();
    for (const example of await page.locator("[data-example]").all()) {
      const before = page.url();
      await example.click();
      await expect(page).not.toHaveURL(before);
      await expectWhole();
      await entry.click();
      tried++;
    }
    for (const tab of await page.locator(".tabs a").all()) {
      await tab.click();
      await expectWhole();
    }
  }
  expect(tried).toBeGreaterThan(10);

  await page.goto(`${site}#/ask`);
  await page.getByRole("button", { name: "What tools does APT41 use?" }).click();
  await page.getByRole("button", { name: "Evidence E1" }).first().click();
  await expect(page.getByRole("dialog")).toContainText("Asked of");
  await page.keyboard.press("Escape");
  await page.getByLabel("Question").fill("Something that nobody recorded");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("make demo");

  await page.goto(`${site}#/inbox`);
  await page.getByRole("link", { name: /Do we really run/ }).click();
  await expect(page.getByRole("article").getByRole("timer")).toContainText(/1:5\d:\d\d left/);
  await page.getByRole("button", { name: "Reject" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Reject" }).click();
  await expect(page.getByRole("alert")).toContainText("it can change nothing");
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});

test("the recording stays out of the normal bundle, and local paths out of the recording", () => {
  const textIn = (folder: string) =>
    readdirSync(join(web, folder))
      .map((name) => readFileSync(join(web, folder, name), "utf8"))
      .join("");
  expect(textIn("static/assets").includes("recording/index.json")).toBe(true);
  expect(textIn("dist/app/assets").includes("recording/index.json")).toBe(false);
  const recorded = textIn("static/recording");
  expect([join(web, ".."), "assay-recording-", "assay-demo-"].filter((path) => recorded.includes(path))).toEqual([]);
});
