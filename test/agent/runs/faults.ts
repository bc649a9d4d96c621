// The stalls that each rule exists for, and the good work that is nearest to each.

import {
  edit,
  failure,
  find,
  inRound,
  read,
  sentence,
  shell,
  step,
  times,
  word,
} from "../steps.js";

const compileErrors = [
  "ledger.rs:31:5: cannot find `total`",
  "ledger.rs:58:9: mismatched types",
  "ledger.rs:90:1: unclosed delimiter",
];

export const STUCK = [
  ["one lookup over and over", 5, times(30, () => find), "identical-call"],
  [
    "one lookup, spelt in different ways",
    5,
    times(30, (at) =>
      step(
        "find_symbol",
        at % 2 ? ' {"exact":true,"name":"Ledger"}' : find.call.args,
        find.result.output,
      ),
    ),
    "identical-call",
  ],
  [
    "a result in which only the clock and the ids move",
    9,
    times(30, (at) =>
      shell("./sync", `[09:${10 + at}:00] pid ${700 + at} nothing to do (${at + 3} ms)`),
    ),
    "repeated-call",
  ],
  [
    "a failure in which only the clock moves",
    5,
    times(30, (at) =>
      shell("./sync", `2027-01-09 09:${10 + at}:00 peer hung up after ${at}.5s`, 1),
    ),
    "error-cluster",
  ],
  ["two calls in turn", 12, times(20, () => [find, read(1)]), "repeated-call"],
  ["a round trip of nine reads", 27, times(90, (at) => read(1 + (at % 9) * 30)), "repeated-call"],
  [
    "a few calls, reshuffled, with a stray novelty",
    30,
    times(10, (at) => [
      read(1),
      read(31),
      find,
      read(at % 2 ? 1 : 31),
      find,
      read(1),
      shell(`touch ${word(at)}`, ""),
    ]),
    "repeated-call",
  ],
  [
    "one file through a sliding range",
    13,
    [read(1, 300), ...times(50, (at) => read(3 + at, 60 - at))],
    "stagnation",
  ],
  [
    "one file through a sliding range, under a header",
    14,
    times(50, (at) => {
      const { call, result } = at ? read(3 + at, 40) : read(1, 300);
      return { call, result: { output: `(${at + 2} lines above)\n${result.output}` } };
    }),
    "stagnation",
  ],
  [
    "new questions, the same refusal",
    9,
    times(40, (at) => failure("ask_index", { question: sentence(at) }, "402 Payment Required")),
    "error-cluster",
  ],
  [
    "patches that go round three errors",
    24,
    times(40, (at) => [edit(at), shell("cargo check", compileErrors[at % 3], 101)]),
    "repeated-call",
  ],
  [
    "one root error under output that changes",
    9,
    times(30, (at) =>
      shell(`./train --seed ${at}`, `${sentence(at)}\nMemoryError: out of memory`, 1),
    ),
    "error-cluster",
  ],
  [
    "edits that leave the file as it was",
    12,
    times(30, (at) => edit(at, "same", "same")),
    "stagnation",
  ],
  [
    "a file that swings between two contents",
    7,
    times(30, (at) => edit(at, `v${at % 2}`, `v${1 - (at % 2)}`)),
    "revert",
  ],
  [
    "new searches that each report nothing",
    40,
    times(90, (at) => step("search_docs", { text: sentence(at) }, `0 hits for ${sentence(at)}`)),
    "stagnation",
  ],
  [
    "new searches with a stock reply in another language",
    41,
    times(90, (at) =>
      step("search_docs", { text: sentence(at) }, `Nichts zu „${sentence(at)}“ gefunden`),
    ),
    "stagnation",
  ],
  [
    "a failure that counts its own retries",
    5,
    times(90, (at) => shell("./sync", `try ${at} of 99: host unreachable`, 1)),
    "error-cluster",
  ],
  [
    "a host that never changes the round",
    80,
    inRound(
      "r",
      times(200, (at) => failure("fetch", { page: at }, "quota used up")),
    ),
    "error-cluster",
  ],
  [
    "a poll that never moves",
    40,
    times(90, () => step("poll_job", {}, "queued")),
    "identical-call",
  ],
];

export const WORKING = [
  [
    "paging with a tool of no known kind that reports the file",
    times(30, (at) => step("pager", { at }, sentence(at), { file: { path: "a", hash: "v1" } })),
  ],
  [
    "a count of failing tests that falls",
    times(30, (at) => [edit(at), shell("npm test", `Tests: ${40 - at} failed`, 1)]),
  ],
  [
    "ids too long for a double",
    times(20, (at) => step("archive", `{"id": 90071992547409930${10 + at}}`, "ok")),
  ],
  ["a poll that moves", times(80, (at) => step("export_status", {}, `${at} of 80 tables copied`))],
  [
    "a shell poll that moves",
    times(80, (at) => shell("curl localhost/progress", `{"done":${at}}`)),
  ],
  [
    "sleeping through a quiet job",
    times(15, () => shell("sleep 30 && tail -1 job.out", "indexing")),
  ],
  [
    "sleeping and looking in turn",
    times(12, () => [shell("sleep 30", ""), shell("cat job.out", "indexing")]),
  ],
  ["reading a long file to its end", times(260, (at) => read(1 + at * 30))],
  [
    "one change to many files",
    times(260, (at) => step("replace", { path: `${word(at)}.rs`, from: "i32", to: "i64" }, "done")),
  ],
  ["many commands that print nothing", times(60, (at) => shell(`chmod 644 ${word(at)}`, ""))],
  [
    "many parallel calls refused at once",
    inRound(
      7,
      times(30, (at) => failure("fetch", { id: word(at) }, "429 Too Many Requests")),
    ),
  ],
  [
    "calls that differ far down",
    times(20, (at) => step("store", { a: [{ b: { c: [{ at }] } }] }, "stored")),
  ],
  [
    "a new error after each patch, with one footer",
    times(40, (at) => [
      edit(at),
      shell(
        "ninja",
        `${word(at)}.cc:4: error: ${sentence(at)}\nninja: build stopped: subcommand failed.`,
        1,
      ),
    ]),
  ],
  [
    "one mistake mended line by line",
    times(40, (at) => [
      edit(at),
      shell("cargo check", `ledger.rs:${5 + at * 3}:1: expected ;`, 101),
    ]),
  ],
  [
    "a list of errors that shrinks from the end",
    times(20, (at) => [
      edit(at),
      shell(
        "tsc",
        times(20 - at, (line) => `a.ts(${line + 1},1): error TS7006: no type`).join("\n"),
        2,
      ),
    ]),
  ],
  [
    "the same four quiet checks after each patch",
    times(30, (at) => [
      edit(at),
      ...["fmt", "clippy", "build", "test"].map((verb) => shell(`cargo ${verb} -q`, "")),
    ]),
  ],
  [
    "a log that gains a line",
    times(60, (at) =>
      shell("cat import.log", times(200 + at, (row) => `row ${row} imported`).join("\n")),
    ),
  ],
  [
    "one key, then a new screen",
    times(40, (at) => [step("press", { key: "n" }, "sent"), step("screen", {}, sentence(at))]),
  ],
  [
    "one key three times, then a new screen",
    times(40, (at) => [
      ...times(3, () => step("press", { key: "Tab" }, "sent")),
      step("screenshot", {}, sentence(at)),
    ]),
  ],
  [
    "a checklist of searches that match nothing",
    times(25, (at) => shell(`rg ${word(at)} .`, "", 1)),
  ],
  [
    "trying something and undoing it",
    times(20, (at) => [edit(at, "base", `try${at}`), edit(at + 50, `try${at}`, "base")]),
  ],
  [
    "an editor that often misses, then hits",
    times(40, (at) => [
      failure("edit", { old: sentence(at) }, "String to replace not found"),
      edit(at),
    ]),
  ],
  [
    "a suite that fails until a long refactoring is done",
    times(15, (lap) => [
      ...times(12, (at) => edit(lap * 12 + at)),
      shell("cargo test", "error: 1 target failed", 101),
    ]),
  ],
  [
    "a person who keeps asking for the same thing",
    times(20, () => [(agent) => agent.userMessage(), find]),
  ],
];
