/** The report's script. Without it the page still lists every run with its verdict. */
import { watchRuns } from "./open.js";
import { pageRuns } from "./pages.js";

const form = document.querySelector("form");
const list = document.getElementById("runs");
const matches = document.getElementById("matches");
const more = document.getElementById("more");

if (form && list && matches && more) {
  watchRuns(list);
  pageRuns({ form, list, matches, more });
}
