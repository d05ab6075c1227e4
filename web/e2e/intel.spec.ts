import { drop, expect, expectAccessible, saved, test } from "./fixtures";

test("search leads to an actor, a technique and a CVE", async ({ page, visit }) => {
  await visit("/intel");
  await expect(page.getByRole("table", { name: "Threat actors" })).toContainText("APT29");
  await page.keyboard.press("/");
  await page.keyboard.type("Wicked Panda\n");
  await page.getByRole("region", { name: "Entities" }).getByRole("link", { name: "APT41" }).first().click();
  await expect(page.getByRole("region", { name: "Our assets" })).toContainText("shop");
  await expectAccessible(page);
  await page.getByRole("link", { name: /^T1190/ }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Exploit Public-Facing Application");

  await visit("/intel?q=jndi+lookup");
  await page.getByRole("link", { name: "CVE-2021-44228" }).click();
  await expect(page.getByRole("region", { name: "Decision" })).toContainText("ransomware");
  await expectAccessible(page);
  await visit("/intel/entity?name=No+Such+Bear");
  await expect(page.getByText("No source knows that name")).toBeVisible();
});

test("a pasted log gets a verdict for each of its values, and unknown is not benign", async ({ page, visit }) => {
  await visit("/intel/lookup");
  const log = Array.from({ length: 600 }, (_, i) => `DROP src=45.${i % 200}.${Math.floor(i / 200)}.9 dst=10.0.0.1`);
  await page.getByRole("textbox", { name: /^Addresses/ }).fill([...log, "hxxps://login.tidewater-pay[.]example/sso"].join("\n"));
  await page.getByRole("button", { name: "Look up" }).click();
  const table = page.getByRole("table", { name: "Verdicts" });
  await expect(table).toHaveAttribute("aria-rowcount", "603");
  await expect(table.getByRole("row").nth(1)).toContainText(/Malicious ?hxxps\[:\/\/]login\[\.]tidewater-pay/);
  await expect(table.getByRole("row").nth(2)).toContainText("Unknown");
  await expect(table.getByRole("link")).toHaveCount(0);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Export" }).click();
  expect(await saved(page.getByRole("button", { name: "Blocklist" }))).toContain("203.0.113.");
  await expect(page.getByText(/^Exported \d+ indicators up to TLP:CLEAR/)).toBeVisible();
  expect(await saved(page.getByRole("button", { name: "STIX 2.1" }))).toContain('"bundle"');
});

const hostile = `<img src=x onerror=alert(1)> <script>alert(2)</script> [click](javascript:alert(3)) ![](https://tracker.example/p.png) [E9] www.lure.example`;

test("a hostile report stays text wherever it shows, until it is retracted", async ({ page, visit }) => {
  const report = `Title: <svg onload=alert(4)> raid\n\nAPT41 ran Mimikatz ${hostile} and called home to https://c2.hostile.example/gate that day. Defenders should block c2.hostile.example at once.`;
  await visit("/intel/reports");
  await page.getByRole("button", { name: "Import" }).click();
  await drop(page.locator(".drop"), "<b>raid.txt", report);
  await page.getByRole("dialog").getByRole("button", { name: "Import" }).click();
  await page.getByRole("dialog").getByRole("link").click();
  const main = page.getByRole("main");
  const expectInert = async () => {
    await expect(main).toContainText("<svg onload=alert(4)>");
    await expect(main.locator('img, script, b, [onload], a[href*="example"], a[href^="javascript"]')).toHaveCount(0);
    await expect(main.getByRole("button", { name: "Evidence E9" })).toHaveCount(0);
    await expect(main).not.toContainText("c2.hostile.example");
  };
  await expect(page.getByRole("table", { name: "Indicators" })).toContainText("hxxps[://]c2[.]hostile[.]example/gate");
  await expectInert();
  await expectAccessible(page);
  const reportPage = page.url();

  await visit("/intel?q=called+home");
  await expectInert();
  await visit("/ask?q=What+do+our+reports+say+about+Mimikatz%3F");
  await page.getByRole("button", { name: "Ask", exact: true }).click();
  await expectInert();

  await page.goto(reportPage);
  await page.getByRole("button", { name: "Retract" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Retract" }).click();
  await expect(page.getByText("No case changed")).toBeVisible();
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("There is no report");
});
