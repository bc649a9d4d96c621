// Routine work that repeats a call, beside the stalls that look most like it.

import { digest, failure, paragraph, read, sentence, shell, step, times, word } from "../steps.js";

const rows = (count, make) => times(count, make).join("\n");
const page = rows(30, (at) => `[${at}] button '${sentence(at)}'`);
const banner = rows(8, sentence);
const picture = [{ type: "image", data: Buffer.from(digest(1).repeat(9)).toString("base64") }];
export const redTests = shell(
  "cargo test",
  "test ledger::sums ... FAILED\nerror: 1 target failed",
  101,
);
const token = (at) =>
  BigInt(`0x${digest(at)}`)
    .toString(36)
    .slice(2, 9);
const start = (at) =>
  step("shell", { command: "./crawl" }, `Job ${token(at)} runs in the background.`);
const oneOf = (at, ...choices) =>
  choices[Number.parseInt(digest(at).slice(0, 6), 16) % choices.length];

/** One call, whose results differ only in a label. About a dozen pass, and two dozen do not. */
const RELABELLED = {
  "a digest": (at) => shell("git stash pop", `Dropped the top stash (${digest(at).slice(0, 40)})`),
  "nothing but a key": (at) => shell("./new-secret", digest(at)),
  "a short random id": start,
  "a numeric id": (at) => step("enqueue", {}, { ok: true, id: 7919 * (at + 3) }),
  "a name": (at) => step("checkpoint", {}, `Saved the workspace as ${word(at)}-${word(at * 3)}`),
  "a path": (at) => step("export", {}, `${paragraph(1)}\nWritten to /data/${word(at)}/all.csv`),
  "a temporary path": (at) => shell("mktemp -d", `/tmp/tmp.${token(at)}X1`),
  "a count of steps under a page": (at) => step("click", { id: 3 }, `${page}\nStep ${at} of 200`),
  "a count of turns in a short answer": (at) =>
    step("go", { to: "up" }, `The hatch is shut. Turn ${at}`),
  "a count of turns in Japanese": (at) => step("go", { to: "up" }, `扉は閉じている。第${at}ターン`),
  "a budget that falls": (at) =>
    step("look", {}, `${paragraph(2)}\n${9000 - 37 * at} credits left`),
  "a footer that counts the reads": (at) =>
    step("read", { path: "a" }, `${rows(40, sentence)}\n[read ${at} times]`),
  "a name in an error": (at) => shell("./deploy", `Error: the pod ${word(at)} has crashed`, 1),
  "a short id in an error": (at) =>
    shell("./deploy", `Error: release ${digest(at).slice(0, 8)} is over quota`, 1),
  "a field of a long record": (at) => step("observe", {}, { tick: at, view: paragraph(3) }),
};

const REFUSALS = {
  Chinese: "当前账户没有写入权限，请联系管理员。",
  Japanese: "このリストには項目を追加できません。",
  Russian: "Список закрыт, запись не сохранена.",
  German: "Die Liste ist gesperrt und wurde nicht geändert.",
  "English, with no word for an error": "This list does not take new entries today.",
};

export const STUCK = [
  ...Object.entries(RELABELLED).map(([name, make]) => [
    `endless results that differ in ${name}`,
    16,
    times(60, make),
  ]),
  ...Object.entries(REFUSALS).map(([language, refusal]) => [
    `one refusal for ever new arguments, in ${language}`,
    16,
    times(90, (at) => step("add_entry", { text: word(at) }, refusal)),
  ]),
  ...["Zugriff verweigert", "错误：权限不足", '{"code":403,"message":"Access denied"}'].map(
    (refusal) => [
      `ever new questions, each answered with ${refusal}`,
      41,
      times(90, (at) => step("get_entry", { id: word(at) }, refusal)),
    ],
  ),
  [
    "parts of one file, of any length, under a header",
    16,
    [
      read(1, 200),
      ...times(60, (at) => {
        const [from, count] = [1 + ((7 * at) % 50), 20 + (at % 9)];
        const { call, result } = read(from, count);
        return step(call.name, call.args, `Lines ${from}-${from + count}\n${result.output}`);
      }),
    ],
  ],
  [
    "one answer to ever new questions, above a running total",
    16,
    times(60, (at) => step("look", { at }, `${banner}\nTokens used: ${1000 + 317 * at}`)),
  ],
  [
    "ids tried in turn, each named in its error",
    20,
    times(90, (at) => failure("get_parcel", { id: `P${at}X` }, `Error: no parcel P${at}X`)),
  ],
  [
    "two calls in turn, under a harness's count of steps",
    10,
    times(90, (at) =>
      step(
        "run_cell",
        { code: word(at % 2) },
        `${at % 2 ? "42" : "[]"}\nYou have ${90 - at} steps left.`,
      ),
    ),
  ],
  [
    "a result that is stored again under the name that is read next",
    16,
    times(90, (at) =>
      step(
        "read",
        { path: `out/${digest(at)}` },
        `Too large; see out/${digest(at + 1)}\n${rows(9, sentence)}`,
      ),
    ),
  ],
  [
    "a job started, looked at once, and started again",
    30,
    times(90, (at) => [
      start(at),
      step("job_output", { id: token(at) }, `${token(at)} is still running`),
    ]),
  ],
  [
    "thanks, put a little differently each time",
    60,
    times(200, (at) => {
      const opening = oneOf(at, "Great", "Cheers", "Fine", "Right", "Good");
      const rest = oneOf(
        -at,
        "all done here",
        "over to you",
        "talk soon then",
        "that is all",
        "I am finished",
      );
      return step(
        "tell",
        { to: "planner", text: `${opening}, ${rest}${oneOf(at + 999, ".", "!")}` },
        "Delivered",
      );
    }),
  ],
  [
    "one tap, with fresh notes in unknown fields",
    45,
    times(90, (at) =>
      step("device", { action: "tap", at: [4, 9], mind: sentence(at), memo: sentence(-at) }, "ok"),
    ),
  ],
  [
    "one command, with a fresh note in an unknown field",
    45,
    times(90, (at) => step("shell", { command: "make", memo: sentence(at) }, "done")),
  ],
  [
    "a click and a wait in turn, on a screen that never changes",
    20,
    times(90, () => [
      step("computer", { action: "click", x: 1 }, picture),
      step("computer", { action: "wait" }, picture),
    ]),
  ],
  [
    "a sleep before each run of the same failing tests",
    12,
    times(90, () => [shell("sleep 2", ""), redTests]),
  ],
  [
    "a bisection that never ends",
    40,
    times(90, (at) => [redTests, shell("git bisect skip", `Now at ${sentence(at)}`)]),
  ],
  ...["Mend the 30 broken links.", "Why is the build 200 times slower since 4410?"].map(
    (request) => [
      `a loop after ${JSON.stringify(request)}`,
      5,
      [(agent) => agent.userMessage(request), ...times(90, () => redTests)],
    ],
  ),
];

export const WORKING = [
  ...Object.entries(RELABELLED).map(([name, make]) => [
    `a dozen results that differ in ${name}`,
    times(12, make),
  ]),
  [
    "a bisection",
    times(14, (at) => [redTests, shell("git bisect bad", `[${digest(at)}] ${sentence(at)}`)]),
  ],
  [
    "one file that is alike in many packages",
    times(30, (at) => read(1, 30, `${word(at)}/Cargo.toml`)),
  ],
  [
    "stock thoughts and a check between real steps",
    times(30, (at) => [
      step("think", { thought: "What is next?" }, "ok"),
      step("think", { thought: "I can go on." }, "ok"),
      step("brew", { potion: word(at) }, `Brewed ${word(at)}`),
      step("get_health", {}, "full"),
    ]),
  ],
  [
    "a store that fills by one between other calls",
    times(30, (at) => [
      step("mine", { at: "north" }, "Dug"),
      step("bag", {}, `You carry ${at} lumps of ore`),
    ]),
  ],
  [
    "a server that is tried after each sleep",
    times(20, () => [
      shell("sleep 3", ""),
      shell("curl localhost", "curl: (7) Failed to connect", 7),
    ]),
  ],
  [
    "a count on its way to an end",
    times(60, (at) => shell("./migrate --one", `Applied migration ${at} of 60`)),
  ],
  [
    "a percentage on a long page",
    times(45, (at) => step("dashboard", {}, `${paragraph(1)}\nCopied: ${2 * at}%`)),
  ],
  [
    "the tail of a log",
    times(60, (at) =>
      shell(
        "tail train.log",
        rows(20, (row) => `epoch ${at + row} is over`),
      ),
    ),
  ],
  [
    "a quiz, one question at a time",
    times(60, (at) => step("click", { id: 3 }, `${page}\n${sentence(100 + at)}?`)),
  ],
  [
    "records that differ only in the id asked for",
    times(60, (at) =>
      step(
        "fetch_form",
        { id: digest(at) },
        `Form ${digest(at)} for ${word(1)}\n${rows(9, sentence)}`,
      ),
    ),
  ],
  [
    "a dozen ids of which none is found",
    times(12, (at) => failure("get_parcel", { id: `P${at}X` }, `Error: no parcel P${at}X`)),
  ],
  [
    "a batch whose receipt quotes a word of its own for a refusal",
    times(60, (at) => step("update_claim", { id: at, status: "denied" }, "Status set to denied")),
  ],
  [
    "texts stored by a tool that takes its verb as an argument",
    times(90, (at) => step("memory", { action: "add", user: "u1", text: sentence(at) }, "Saved")),
  ],
  [
    "a sweep whose score stands under one banner",
    times(60, (at) => shell(`./eval --size ${at}`, `${banner}\naccuracy: 0.${300 + 7 * at}`)),
  ],
  [
    "bills on one form, with a total each",
    times(60, (at) => step("get_bill", { at }, `${banner}\nTotal: ${100 + ((389 * at) % 900)}`)),
  ],
  [
    "uploads that each print a banner and an id",
    times(60, (at) => shell(`./upload ${word(at)}`, `${banner}\nStored as ${digest(at)}`)),
  ],
  [
    "a rebase whose every conflict names its commit",
    times(20, (at) => [
      shell(
        "git rebase --continue",
        `error: could not apply ${digest(at).slice(0, 7)}... ${sentence(at)}`,
        1,
      ),
      shell("git checkout --theirs . && git add -A", ""),
    ]),
  ],
  ...[
    "已成功保存到当前项目的列表中。",
    "Der Eintrag wurde erfolgreich gespeichert.",
    "The entry was replaced. This cannot be undone.",
    "Enregistré. Cette action n'est pas réversible.",
    "Recharge added",
    "Import finished: no invalid rows were found",
    "成功 1 条，失败 0 条",
    '{"ok":true,"invalid":[]}',
  ].map((receipt) => [
    `a batch in which each item gets ${receipt}`,
    times(250, (at) => step("add_entry", { text: sentence(at) }, receipt)),
  ]),
];
