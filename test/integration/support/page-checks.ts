import axe from "axe-core";

/** What axe-core finds wrong with the page as it stands, in light and in dark. */
export async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  const faults = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(
      "axe.run({ rules: { 'target-size': { enabled: true } } })",
    );
    for (const { id, nodes } of violations) {
      faults.push(`${colorScheme}, ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    }
  }
  return faults;
}

export const PHONE = { viewport: { width: 340, height: 680 }, hasTouch: true };

/** Whether all of an element lies within the window. */
export const inView = (locator) =>
  locator.evaluate((element) => {
    const { top, bottom, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && bottom <= innerHeight;
  });

export const overflowsSideways = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
