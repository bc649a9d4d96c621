/** Parts of a chart. Places are percentages of its width, so that text keeps its size on any screen. */
import { type Html, html } from "./html.js";

export type Scale = (value: number) => number;

export const scale =
  (from: number, to: number): Scale =>
  (value) =>
    Number(Math.min(100, Math.max(0, (100 * (value - from)) / Math.max(1, to - from))).toFixed(2));

export const TOP = 24;
const PLOT_HEIGHT = 56;
export const BOTTOM = TOP + PLOT_HEIGHT;

/** Points run from 0 to 100 both ways, with 0 at the bottom. */
export function curve(kind: string, points: [x: number, y: number][]): Html {
  const line = points.map(([x, y]) => `${x},${(100 - y).toFixed(1)}`).join(" ");
  return html`<svg class="${kind}" y="${TOP}" height="${PLOT_HEIGHT}" viewBox="0 0 100 100" preserveAspectRatio="none">
    <polygon points="0,100 ${line} ${points.at(-1)?.[0]},100"/><polyline points="${line}"/></svg>`;
}

export const band = (kind: string, from: number, to: number): Html =>
  html`<rect class="${kind}" x="${from}%" width="${(to - from).toFixed(2)}%" y="${TOP}" height="${PLOT_HEIGHT}"/>`;

export const upright = (kind: string, x: number): Html =>
  html`<line class="${kind}" x1="${x}%" x2="${x}%" y1="${TOP - 4}" y2="${BOTTOM}"/>`;

/** Near an edge a label leans inward, to stay in view. */
export function label(kind: string, x: number, y: number, text: string): Html {
  const anchor = x < 15 ? "start" : x > 85 ? "end" : "middle";
  return html`<text class="${kind}" x="${x}%" y="${y}" text-anchor="${anchor}">${text}</text>`;
}

export function chart(
  description: string,
  height: number,
  parts: Html,
  legend: Record<string, string | false>,
): Html {
  const keys = Object.entries(legend).map(
    ([kind, name]) => name && html`<span><i class="${kind}"></i>${name}</span>`,
  );
  return html`<figure>
    <svg role="img" aria-label="${description}" width="100%" height="${height}">${band("plot", 0, 100)}${parts}</svg>
    <figcaption>${keys}</figcaption>
  </figure>`;
}
