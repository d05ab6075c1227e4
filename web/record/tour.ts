import type { Locator, Page } from "@playwright/test";
import { settle } from "./tape";

/** A signed-in page that is being recorded. It knows the kit's controls, and no view by name. */
export class Visitor {
  constructor(readonly page: Page) {}

  async open(view: string) {
    await this.page.evaluate((hash) => (location.hash = hash), view);
    await settle(this.page);
  }

  /** The views that the links within a part of the page lead to. */
  linksIn(part: string) {
    return this.page.locator(`${part} a[href^="#/"]`).evaluateAll((links) => links.map((link) => link.getAttribute("href") ?? ""));
  }

  /** Tries each example of a view, and returns where they led. */
  async tryExamples(view: string) {
    const examples = this.page.locator("[data-example]");
    const landings: string[] = [];
    await this.open(view);
    for (let i = 0; i < (await examples.count()); i++) {
      await this.press(examples.nth(i));
      landings.push(new URL(this.page.url()).hash);
      await this.open(view);
    }
    return landings;
  }

  /** Chooses each option of each filter, one at a time. */
  async tryFilters() {
    for (const filter of await this.page.locator("main select:not(form *, dialog *):visible:enabled").all()) {
      const first = await filter.inputValue();
      const options = await filter.locator("option").evaluateAll((all) => all.map((option) => option.getAttribute("value") ?? ""));
      for (const option of [...options.filter((value) => value !== first), first]) {
        await filter.selectOption(option, { force: true });
        await settle(this.page);
      }
    }
  }

  /** Opens what asks the server for more without leaving the view, and returns the links in it. `seen` is shared by all views. */
  async lookCloser(seen: Set<string>) {
    const { page } = this;
    const links: string[] = [];
    for (const more of await page.locator("button.more").all()) if (await more.count()) await this.press(more);
    const buttons = page.locator("main button:is(.citation, [aria-haspopup])");
    const names = await buttons.evaluateAll((all) =>
      all.map((button) => {
        const text = button.textContent.trim();
        // An entity's card is the same wherever its chip is.
        return button.matches(".chip") ? text : button.matches(".citation") || text === "Export" ? `${location.hash} ${text}` : "";
      }),
    );
    for (const [i, name] of names.entries()) {
      if (!name || seen.has(name)) continue;
      seen.add(name);
      await this.press(buttons.nth(i));
      links.push(...(await this.linksIn(".popover")));
      for (const format of await page.locator('.popover[aria-label="Export"] button').all()) await this.press(format);
      await page.keyboard.press("Escape");
    }
    return links;
  }

  /** Follows the buttons that only change the view's address, such as one that selects a node, and then those that they bring up. */
  async makeDetours(seen: Set<string>, hasTime: () => boolean) {
    if (!hasTime()) return;
    const toggled = await this.addressesBehind(".page-head button[aria-pressed]", seen, true);
    for (const selected of await this.addressesBehind("button.link", seen)) {
      if (!hasTime()) return;
      await this.open(selected);
      for (const further of await this.addressesBehind("button.primary", seen)) await this.open(further);
    }
    for (const view of toggled) await this.open(view);
  }

  /** Clicks buttons, and takes back each change of address before the page can draw it. Unless `anew`, a change is made in one view only. */
  private async addressesBehind(buttons: string, seen: Set<string>, anew = false) {
    const here = new URL(this.page.url()).hash;
    const addresses = await this.page.locator(`main ${buttons}:not(form *)`).evaluateAll((all: HTMLElement[], hash) => {
      return all.map((button) => {
        button.click();
        const reached = location.hash;
        history.replaceState(null, "", hash);
        return reached;
      });
    }, here);
    const partsOf = (address: string) => address.split(/[?&]/);
    return addresses.filter((address) => {
      const change = partsOf(address).filter((part) => !partsOf(here).includes(part));
      const name = anew ? address : `${partsOf(address)[0] ?? ""} ${change.join("&")}`;
      return change.length > 0 && !seen.has(name) && seen.add(name);
    });
  }

  private async press(button: Locator) {
    await button.dispatchEvent("click");
    await settle(this.page);
  }
}

/** Has the visitors share out some views. */
export async function visitAll(visitors: Visitor[], views: string[], visit: (visitor: Visitor, view: string) => Promise<string[]>) {
  const found: string[][] = [];
  const queue = views.entries();
  await Promise.all(
    visitors.map(async (visitor) => {
      for (const [i, view] of queue) found[i] = await visit(visitor, view);
    }),
  );
  return [...new Set(found.flat())];
}
