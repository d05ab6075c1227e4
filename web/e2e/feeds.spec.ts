import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "./fixtures";

const rowsOf = (page: Page) => page.getByRole("list", { name: "Events" }).locator("> li");

test("events are filtered, opened and researched", async ({ page, visit }) => {
  await visit("/feeds");
  const rows = rowsOf(page);
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("region", { name: "Sources" }).getByRole("link", { name: "kev", exact: true }).click();
  await expect(rows).toHaveCount(5);
  await page.getByLabel("Relevance").selectOption("Relevant to us");
  await expect(rows).toHaveCount(3);
  await expect(rows.first()).toContainText("You watch product MOVEit");
  await page.getByLabel("Severity").selectOption("Critical");
  await page.getByRole("link", { name: "Show all events" }).click();

  const unrelated = rows.filter({ hasText: "Heartbleed" });
  await unrelated.getByRole("link").click();
  const research = page.getByRole("region", { name: "Research" });
  await expect(research).toContainText("It has not been researched.");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await unrelated.getByRole("button", { name: "Research this" }).click();
  await research
    .getByRole("link", { name: /CVE-2014-0160/ })
    .first()
    .click();
  await expect(page.getByRole("article")).toContainText("CVE-2014-0160");
});

test("one stream keeps the page live through a burst, and closes with a hidden tab", async ({ page, assay }) => {
  const streams = new Set<unknown>();
  let most = 0;
  page.on("request", (request) => {
    if (request.url().endsWith("/v1/events/stream")) most = Math.max(most, streams.add(request).size);
  });
  page.on("requestfailed", (request) => streams.delete(request));
  page.on("requestfinished", (request) => streams.delete(request));
  const post = (...titles: string[]) => assay.call("post_alerts", { alerts: titles.map((title) => ({ id: title, title })) });
  const setVisibility = (state: string) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "visibilityState", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, state);
  const rows = rowsOf(page);

  await Promise.all([page.waitForResponse("**/v1/events/stream"), page.goto(assay.link)]);
  await expect(page.getByRole("link", { name: "Open escalations" })).toContainText("4");
  await assay.call("inbox_reject", { id: "i-4" });
  await expect(page.getByRole("link", { name: "Open escalations" })).toContainText("3");

  await page.goto(`${assay.url}/#/feeds?type=sensor.alert`);
  await expect(rows).toHaveCount(2);
  await post("<img src=x onerror=alert(1)> from http://evil.example/x");
  await expect(rows.first()).toContainText("<img src=x onerror=alert(1)> from hxxp[://]evil[.]example/x");

  await setVisibility("hidden");
  await expect.poll(() => streams.size).toBe(0);
  await post("While nobody looked");
  await setVisibility("visible");
  await expect(rows.first()).toContainText("While nobody looked");

  await page.getByRole("button", { name: "Pause" }).click();
  for (const batch of [0, 1, 2]) await post(...Array.from({ length: 1000 }, (_, i) => `Beacon ${batch * 1000 + i + 1}`));
  await expect(page.getByRole("heading", { name: "Events" })).toContainText("3,004");
  await expect(rows).toHaveCount(4);
  await page.getByRole("button", { name: "Back to the newest" }).click();
  await expect(rows.first()).toContainText("Beacon 3000");
  await expect(rows).toHaveCount(50);
  await post("After the burst");
  await expect(rows.first()).toContainText("After the burst");
  await page.getByRole("link", { name: "Older events" }).click();
  await expect(rows.first()).toContainText("Beacon 2951");
  expect(most).toBe(1);
});
