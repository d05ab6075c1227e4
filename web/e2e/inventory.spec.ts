import { drop, expect, expectAccessible, test } from "./fixtures";

test("an asset is added, changed, excused and removed", async ({ page, visit }) => {
  await visit("/inventory");
  await expect(page.getByRole("table", { name: "Assets" })).toContainText("shop");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Add an asset" }).click();
  await page.getByLabel("Name").fill("edge / eu?");
  await page.getByLabel("Software, in words").fill("nothing known");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText("names no file");
  await expectAccessible(page);
  await page.getByLabel("Software, in words").fill("Apache 2.4.49");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("edge / eu?");

  await page.getByRole("button", { name: "CVE-2021-41773" }).click();
  await page.getByText("Accept this risk").click();
  await page.getByLabel("Owner").fill("ops");
  await page.getByLabel("Reason").fill("no CGI");
  await page.getByRole("button", { name: "Accept on edge / eu?" }).click();
  await expect(page.getByRole("table", { name: "Accepted or ruled out" })).toContainText("CVE-2021-41773");

  await page.getByRole("button", { name: "Update" }).click();
  await page.getByLabel("Software, in words").fill("Apache 2.4.51");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("region", { name: "What changed" })).toContainText("2.4.51");
  await expectAccessible(page);

  await page.getByLabel("Components as of").fill("2020-01-01");
  await expect(page.getByText("Nothing was known of what it ran then")).toBeVisible();
  await page.getByLabel("Components as of").fill("2999-01-01");
  await expect(page.getByText("at the end of 2999-01-01")).toBeVisible();

  await page.getByRole("button", { name: "Remove" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("table", { name: "Assets" })).not.toContainText("edge");
});

test("a spreadsheet is imported, and then asked about", async ({ page, visit }) => {
  await visit("/inventory");
  await page.getByRole("button", { name: "Import" }).click();
  await drop(page.locator(".drop"), "assets.csv", "Name;Software\r\ngateway;Apache 2.4.49\r\n");
  await page.getByRole("dialog").getByRole("button", { name: "Import" }).click();
  await expect(page.getByText("Imported 1 asset")).toBeVisible();
  await page.keyboard.press("Escape");
  await page.getByLabel("A CVE, an actor or software").fill("CVE-2021-41773");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Are we affected?" }).getByRole("link")).toHaveText(["dmz", "gateway"]);
});
