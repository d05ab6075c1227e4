import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "./fixtures";
import type { Server } from "./server";

interface Item {
  id: string;
  type: string;
  status: string;
  deferred_until?: string;
  decision?: { chosen?: string[]; note?: string };
}

async function idOf(assay: Server, type: string) {
  const { items } = await assay.call<{ items: Item[] }>("inbox_list", { type });
  return items[0]?.id ?? "";
}

const tally = (page: Page) => page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: "Inbox" });

test("an analyst works through the inbox by keyboard", async ({ page, assay, visit }) => {
  const id = await idOf(assay, "attribution-uncertainty");
  const stored = (item = id) => assay.call<Item>("inbox_get", { id: item });
  await visit("/inbox");
  const rows = page.getByRole("list", { name: "Items" }).getByRole("listitem");
  await expect(rows).toHaveText([/^\s*Critical/, /^\s*High/, /^\s*Medium/, /^\s*Low/]);
  await expect(tally(page)).toContainText("4 open");
  const countdown = rows.first().getByRole("timer");
  await expect(countdown).toHaveText(/1:5\d:\d\d left/);
  await expect(countdown).not.toHaveText(await countdown.innerText());
  await expectAccessible(page);

  for (let i = 0; i < 4; i++) {
    await page.keyboard.press("j");
    await expect(rows.nth(i).getByRole("link")).toHaveAttribute("aria-current", "page");
  }
  const rival = page.getByRole("group", { name: /is about FIN7/ });
  await expect(rival.getByRole("list", { name: "Parts of the confidence" })).toContainText("Carbanak is tied to it alone");
  await expect(rival).toContainText(/Relation\s*is-about\s*Object\s*G0046/);
  await expectAccessible(page);
  await rival.getByRole("button", { name: "Evidence E1" }).first().click();
  await expect(page.getByRole("dialog")).toContainText("attribute_activity");
  await page.keyboard.press("Escape");

  // Neither stray keys nor a missing choice approve anything.
  for (const key of ["a", "Enter", "a", "Space", "Control+Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("alert")).toHaveText("Choose the candidate that is right.");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  for (const key of ["2", "a", "Enter", "Enter"]) await page.keyboard.press(key);
  await page.keyboard.type("Seen at <img src=x onerror=alert(1)> http://evil.example/a");
  expect((await stored()).status).toBe("open");
  await page.keyboard.press("Control+Enter");
  const outcome = page.getByRole("region", { name: "Approved by analyst" });
  await expect(outcome).toContainText("<img src=x onerror=alert(1)> hxxp[://]evil[.]example/a");
  await expect(outcome.getByRole("link", { name: "Read the research that followed" })).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect((await stored()).decision?.chosen).toEqual(["G0046"]);
  await expect(tally(page)).toContainText("3 open");

  const urgent = await idOf(assay, "high-impact-verification");
  await page.keyboard.press("j");
  await expect(page.getByRole("article", { name: `Item ${urgent}` })).toBeVisible();
  for (const key of ["s", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("region", { name: "Background" })).toContainText(/Assignee\s*analyst/);
  await page.keyboard.press("n");
  await page.keyboard.type("asked around\n");
  await expect(page.getByRole("region", { name: "Notes" })).toContainText("asked around");
  for (const key of ["Escape", "d"]) await page.keyboard.press(key);
  await page.getByRole("button", { name: "In a week" }).click();
  const until = await page.getByLabel("Until").inputValue();
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("article")).toContainText(`Deferred to ${until}`);
  expect((await stored(urgent)).deferred_until).toBe(`${until}T00:00:00Z`);
  for (const key of ["r", "Control+Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("region", { name: "Rejected by analyst" })).toContainText("Nothing was written");
  await expect(rows).toHaveCount(2);
});

for (const isLive of [true, false]) {
  test(`a colleague's decision comes first, ${isLive ? "over the stream" : "as a conflict"}`, async ({ page, assay }) => {
    if (!isLive) await page.route("**/v1/events/stream", (route) => route.fulfill({ status: 404 }));
    const id = await idOf(assay, "severity-override");
    await page.goto(assay.link);
    await page.goto(`${assay.url}/#/inbox/${id}`);
    await page.getByRole("button", { name: "Approve" }).click();
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Note").fill("My own reasons");
    await assay.call("inbox_reject", { id, note: "Backported" });
    if (!isLive) await dialog.getByRole("button", { name: "Approve" }).click();
    await expect(dialog.getByText("analyst rejected this first")).toBeVisible();
    await expect(dialog.getByLabel("Note")).toHaveValue("My own reasons");
    await expect(dialog.getByRole("button", { name: "Approve" })).toBeHidden();
    await page.keyboard.press("Escape");
    await expect(page.getByRole("region", { name: "Rejected by analyst" })).toContainText("Backported");
  });
}

test("an accepted finding is undone, an answer is escalated, and a reader only reads", async ({ page, assay, visit }) => {
  await visit("/inbox?status=accepted");
  const row = page.getByRole("list", { name: "Items" }).getByRole("link", { name: /CVE-2022-22965/ });
  await row.click();
  await page.getByRole("button", { name: "Undo" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Undo" }).click();
  await expect(page.getByRole("region", { name: "Accepted by research" })).toContainText("Undone by analyst");
  await expect(row).toContainText("Undone");

  await visit("/ask");
  await page.getByRole("button", { name: "Who uses Mimikatz?" }).click();
  await page.getByRole("button", { name: "Escalate" }).click();
  await page.getByLabel("What should they look at?").fill("The list looks short");
  await page.getByRole("dialog").getByRole("button", { name: "Escalate" }).click();
  await page.getByRole("link", { name: /In the inbox as/ }).click();
  await expect(page.getByRole("article")).toContainText("The list looks short");
  await expect(tally(page)).toContainText("5 open");

  const item = new URL(page.url()).hash.slice(1);
  const { token } = await assay.call<{ token: string }>("add_token", { name: "guest", role: "reader" });
  await page.goto(`${assay.url}/#token=${token}`);
  await expect(page.getByRole("banner")).toContainText("guest");
  await visit(item);
  await expect(page.getByRole("article")).toContainText("The list looks short");
  await expect(page.getByRole("article").locator("input, [aria-keyshortcuts]")).toHaveCount(0);
  await visit("/inbox/i-999");
  await expect(page.getByRole("alert")).toContainText("There is no item");
});
