import { readFile } from "node:fs/promises";
import { button, card, expect, expectAccessible, saved, submit } from "../fixtures";
import { choose, real, run, test } from "./desk";

export function socDay() {
  test.use({ maxAge: "1d" });

  test("of a SOC analyst", async ({ page, visit, home, assay, asked }) => {
    const mail = real("samples/eml/sample-4150.eml");
    const verdict = card(page, "Verdict").getByRole("status").first();
    const listed = (await readFile(real("feeds/iocs/lists/et-compromised-ips.txt"), "utf8")).split("\n").slice(0, 3);
    const unlisted = Array.from({ length: 495 }, (_, i) => `93.184.${200 + (i >> 8)}.${i & 255}`);
    const addresses = [...listed, "10.0.0.4", "8.8.8.8", ...unlisted];
    const defanged = (value = "") => value.replaceAll(".", "[.]");

    await test.step("the queue has the night's escalation, and names the stale feeds", async () => {
      const answer = await assay.call<{ run: string }>("ask", { question: "Is odd-beacon.com malicious?" });
      await assay.call("escalate_run", { run: answer.run });
      await visit("/inbox");
      await expect(page.getByRole("list", { name: "Items" })).toContainText("odd-beacon[.]com");
      await expect(page.getByText("News may be missing")).toContainText("kev (stale)");
    });

    await test.step("500 addresses get one table, in which unknown is not benign", async () => {
      await visit("/intel/lookup");
      await page.getByRole("textbox", { name: /^Addresses/ }).fill(addresses.map((address) => `DENY src=${address}`).join("\n"));
      await button(page, "Look up").click();
      const table = page.getByRole("table", { name: "Verdicts" });
      await expect(table).toHaveAttribute("aria-rowcount", "501");
      await expect(table.getByRole("row").nth(1)).toContainText(/et-compromised-ips.*\d{4}-\d\d-\d\d/);
      await expect(table.getByRole("row", { name: defanged("10.0.0.4") })).toContainText("private");
      await expect(table.getByRole("row", { name: defanged(unlisted[0]) })).toContainText("Unknown");
    });

    await test.step("a provider is never sent an internal address, and past its quota only the cache answers", async () => {
      for (const [address, told] of [
        ["10.0.0.4", /Withheld\s*Not checked/],
        [unlisted[0], /Malicious\s*Abuse score 100/],
        [unlisted[1], /Quota spent\s*Not checked/],
        [unlisted[0], /Malicious\s*Cached.*Abuse score 100/],
      ] as const) {
        await button(page, `Details of ${defanged(address)}`).click();
        await button(page, "Ask the providers").click();
        await expect(card(page, "Providers")).toContainText(told);
        await page.keyboard.press("Escape");
      }
      expect(asked).toEqual([unlisted[0]]);
    });

    await test.step("a case from the hits finds last week's", async () => {
      await assay.call("case_new", { case: "last-week", title: "Seen last week", file: { text: `It came from ${listed[0] ?? ""}.` } });
      await button(page, "Start a case").click();
      await submit(page, "Start the case", { Title: "Firewall hits" });
      await expect(card(page, "Related cases")).toContainText("Seen last week");
    });

    await test.step("a reported mail becomes a case", async () => {
      await visit("/cases");
      await choose(page, mail);
      await button(page, "Start the case").click();
      await expect(verdict).toContainText("Suspicious");
      for (const found of ["ripple[@]1803nyc[.]com", "149[.]72[.]115[.]133", "hxxps[://]ripple-regulatory[.]com"]) {
        await expect(card(page, "Observables")).toContainText(found);
      }
    });

    const before = await verdict.innerText();
    await test.step("a fact moves the verdict, and its refutation moves it back", async () => {
      await button(page, "Record a finding").click();
      await page.getByRole("combobox", { name: "Verdict" }).selectOption("malicious");
      await submit(page, "Record", { "What was found": "User entered a password", "When, in UTC": "breakfast" });
      await expect(page.getByRole("alert")).toContainText("is no time");
      await submit(page, "Record", { "When, in UTC": "09:14" });
      await expect(verdict).toContainText("Malicious");
      await expect(card(page, "Verdict")).toContainText("User entered a password");
      await card(page, "Findings").getByRole("button", { name: "User entered a password" }).click();
      await page.getByRole("radio", { name: "Refute" }).check();
      await submit(page, "Refute", { Reason: "our own phishing test" });
      await expect(page.getByRole("dialog")).toContainText(/our own phishing test.*analyst/);
      await page.keyboard.press("Escape");
      await expect(verdict).toHaveText(before, { useInnerText: true });
    });

    await test.step("a colleague's case on the same mail is merged, and nothing counts twice", async () => {
      await run(home, "case", "new", "twin", "--from", mail);
      await run(home, "case", "record", "twin", "--finding", "The user was told", "--verdict", "info");
      await button(page, "Merge").click();
      await page.getByLabel("The other case").selectOption("twin");
      await submit(page, "Merge");
      await expect(card(page, "Findings")).toContainText("The user was told");
      await expect(verdict).toHaveText(before, { useInnerText: true });
    });

    await test.step("the handover is defanged, and the blocklist leaves out what is allowed", async () => {
      await button(page, "Export").click();
      const handover = await saved(button(page, "Markdown"));
      expect(handover).toMatch(/Time \(UTC\)[^]*\d{4}-\d\d-\d\d 09:14/);
      expect(handover).not.toContain("1803nyc.com");
      await visit("/system/watch");
      await page.getByLabel("Values for: Allow-list").fill(listed[0] ?? "");
      await page.keyboard.press("Enter");
      await expect(card(page, "Allow-list")).toContainText(defanged(listed[0]));
      await visit("/intel/sources");
      await expect(page.getByRole("table", { name: "Sources" })).toBeVisible();
      await expectAccessible(page);
      await button(page, "Export").click();
      const blocked = (await saved(button(page, "Blocklist"))).split("\n");
      expect(listed.filter((address) => blocked.includes(address))).toEqual(listed.slice(1));
    });
  });
}
