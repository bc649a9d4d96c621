import { startAgentView } from "./agent/view.js";
import { startTextView } from "./text/view.js";

/** The address names the view, so that Back and links work. */
function showView(): void {
  const current = location.hash === "#agent" ? "#agent" : "#text";
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    link.ariaCurrent = link.hash === current ? "page" : null;
    document.querySelector(`${link.hash}-view`)?.toggleAttribute("hidden", link.hash !== current);
  }
}

addEventListener("hashchange", showView);
showView();
startTextView();
startAgentView();
