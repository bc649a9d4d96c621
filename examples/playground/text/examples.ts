import type { Channel } from "loopbrake";

export interface Example {
  title: string;
  channel: Channel;
  text: string;
  prompt?: string;
}

const times = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("");

const circlingThought = `The test expects 14 rows and the query returns 13, so one order is being \
dropped. The join on customers is an inner join, and order 1009 has no customer. A left join would \
keep it.

${`But wait, the filter on region runs after the join, so it would drop that row again. I could move \
the filter into the join condition. Then again, perhaps the fixture is wrong and 13 is correct. Let \
me look at the join once more. Yes, a left join would keep the row. `.repeat(32)}`;

const endlessList = `Here are the checks to run before the release.

${times(
  160,
  (index) =>
    `${index + 1}. Verify that the configuration for stage ${index + 1} has been reviewed, and \
make a careful note of anything that might block the deployment of stage ${index + 2}.\n`,
)}`;

const circlingInRussian = `Поезда идут навстречу друг другу со скоростью 60 и 90 км/ч, а между \
городами 300 км.

${"Стоп, надо проверить. Вместе это 150 км/ч, значит, два часа. Но вдруг я ошибся? ".repeat(40)}`;

const emptyBoard = `Here is the empty board, with the start in the top left corner:

${times(24, (row) => `[${times(16, (column) => (row + column ? ", 0" : ", 1")).slice(2)}],\n`)}
Each move sets one more cell to 1, and the game ends when a row is full.`;

const chorus = `Haul away, the tide is turning, haul away for home,
There's a lamp in the harbour burning, no more need to roam.
`;

const song = `We left the quay on a Monday morning, frost on every line,
The gulls cried out their usual warning, the mate said we'd be fine.
${chorus.repeat(2)}By Friday night the nets were heavy, the moon was thin and low,
The cook had burnt the last of the gravy, and it had begun to snow.
So we turned her round by the northern light, and sang till we saw land.`;

const line = "I will not push to main on a Friday.";
const lines = `${line}\n`.repeat(100);

/** Made up to show one behaviour each; none is a real model's output. */
export const EXAMPLES: Example[] = [
  { title: "Loop: a thought that circles", channel: "reasoning", text: circlingThought },
  { title: "Loop: a list that never ends", channel: "text", text: endlessList },
  { title: "Loop: doubt, in Russian", channel: "reasoning", text: circlingInRussian },
  { title: "Healthy: a grid of zeros", channel: "text", text: emptyBoard },
  { title: "Healthy: a song with a chorus", channel: "text", text: song },
  {
    title: "Healthy: lines that were asked for",
    channel: "text",
    text: lines,
    prompt: `Write “${line}” 100 times.`,
  },
];
