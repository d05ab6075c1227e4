import { expect, expectAccessible, test } from "./fixtures";
import { withModel } from "./model";

test("a conversation cites its evidence, and keeps its place", async ({ page, visit, assay }) => {
  await visit("/ask");
  await expectAccessible(page);
  await page.getByRole("button", { name: "What tools does APT41 use?" }).click();
  await expect(page.getByRole("article")).toContainText("Mimikatz");

  await page.getByRole("button", { name: "Evidence E1" }).first().click();
  await expect(page.getByRole("dialog")).toContainText("graph_query");
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Poor answer" }).click();
  await expect(page.getByRole("button", { name: "Poor answer" })).toHaveAttribute("aria-pressed", "true");
  expect(await assay.call("export_feedback", { tlp: "red" })).toMatchObject({ content: expect.stringContaining('"label":false') });
  await page.getByText(/^\d+ steps, /).click();
  await expect(page.getByRole("list", { name: "Steps" })).toContainText("Plan");

  await page.getByLabel("Question").fill("Which CVEs do they exploit?");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("article").nth(1)).toContainText("CVE-2021-44228");
  await page.reload();
  await expect(page.getByRole("article")).toHaveCount(2);
  await expectAccessible(page);

  await page.getByRole("group", { name: "Entities" }).first().getByRole("button", { name: "APT41", exact: true }).click();
  await expect(page.getByRole("link", { name: "View in graph" })).toHaveAttribute("href", "#/graph?name=G0096");
  await page.getByRole("link", { name: "Research", exact: true }).click();
  await expect(page.getByLabel("Question")).toHaveValue("Who is APT41?");
});

test("only the ticked tools are used", async ({ page, visit }) => {
  await visit("/ask?q=Who+is+APT41%3F");
  await page.getByRole("button", { name: "All tools" }).click();
  await page.getByRole("checkbox", { name: "retrieval" }).uncheck();
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Ask", exact: true }).click();
  await expect(page.getByRole("article")).toContainText("not among the tools that were chosen");
});

test("the verdict comes before the model's prose, which outlasts a reload and a lost connection", async ({
  page,
  visit,
  assay,
  context,
}) => {
  const letGo = await withModel(assay, "The decision for CVE-2021-44228 is act, because it is in CISA KEV. [E1]");
  await visit("/ask?q=How+bad+is+CVE-2021-44228%3F");
  await page.getByRole("button", { name: "Ask", exact: true }).click();
  await expect(page.getByRole("article")).toContainText("ransomware");
  await page.reload();
  await expect(page.getByRole("list", { name: "Steps so far" })).toContainText("Look up");
  await context.setOffline(true);
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByText("The connection to the server is lost")).toBeVisible();
  letGo();
  await context.setOffline(false);
  await expect(page.getByRole("article")).toContainText("The decision for CVE-2021-44228 is act");
  await page.getByRole("button", { name: "Grounded" }).click();
  await expect(page.getByRole("dialog", { name: "Grounding" })).toContainText("scripted wrote the opening");
});

test("a run can be stopped, and keeps its verdict", async ({ page, visit, assay }) => {
  await withModel(assay, "");
  await visit("/ask?q=How+bad+is+CVE-2021-44228%3F");
  await page.getByRole("button", { name: "Ask", exact: true }).click();
  await expect(page.getByRole("article")).toContainText("ransomware");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByRole("article")).toContainText("This was stopped early");
});
