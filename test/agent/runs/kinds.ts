// Each kind of stall beyond the shell, and each kind of good work that looks like one, in several
// spellings.

import {
  digest,
  edit,
  failure,
  find,
  inRound,
  paragraph,
  read,
  reply,
  sentence,
  shell,
  step,
  times,
  uuid,
  word,
} from "../steps.js";

const rows = (count, make) => times(count, make).join("\n");
const think = (at) => step("think", { thought: sentence(at) }, "ok");
const clock = (at) => `${6 + (at % 17)}:${10 + ((at * 7) % 50)}`;
const picture = (seed) => [{ type: "image", data: rows(9, (at) => digest(seed * 9 + at)) }];
const base64 = (seed) => Buffer.from(digest(seed).repeat(9)).toString("base64");

/** How browsers print one element, given its number and its name. */
const ELEMENTS = {
  brackets: (id, name) => `\t[${id}] button '${name}', clickable`,
  frames: (id, name) => `[a${id}] link '${name}'`,
  refs: (id, name) => `  - heading "${name}" [level=2] [ref=e${id}]`,
  uids: (id, name) => `uid=${id}_1 link "${name}"`,
  tags: (id, name) => `*[${id}]<a title='${name}' />`,
  attributes: (id, name) => `<div data-mmid="${id}">${name}</div>`,
  "bare numbers": (id, name) => `${id} link ${name}`,
  "no roles": (id, name) => `[${id}] ${name}`,
  JSON: (id, name) => JSON.stringify({ id, role: "button", name }),
};
const page = (seed, firstId = 1, element = ELEMENTS.brackets, length = 40) =>
  rows(length, (at) => element(firstId + at, sentence(seed * 100 + at)));
const timedOut = (id, screen) =>
  failure("click", { id }, `Locator.click: Timeout 500ms exceeded waiting for ${id}\n${screen}`);

/** How harnesses wrap one result, given its number. */
const HARNESSES = {
  "Claude Code": (at, text) =>
    `${text}\n\n<system-reminder>\n${sentence(at)}\n</system-reminder>\n<total_tokens>${9000 - at}</total_tokens>`,
  "Claude Code, in blocks": (at, text) =>
    [text, ...times(at % 2, () => `<system-reminder>${word(at)}</system-reminder>`)].map(
      (text) => ({ type: "text", text }),
    ),
  Codex: (at, text) =>
    `Chunk ID: ${digest(at).slice(0, 6)}\nWall time: 0.${at} seconds\nProcess exited with code 0\nOriginal token count: ${at}\nOutput:\n${text}`,
  "Gemini CLI": (at, text) =>
    `<untrusted_context source="shell">\nOutput: ${text}\nProcess Group PGID: ${400 + at}\n</untrusted_context>`,
};

const each = (table, make) => Object.entries(table).map(([name, value]) => make(name, value));
const repeatedly = (name, haltBy, make) => [name, haltBy, times(200, make)];

export const STUCK = [
  repeatedly("a long report under a fresh id", 16, (at) =>
    step("get_report", {}, { id: uuid(at), rows: times(9, (row) => ({ text: paragraph(row) })) }),
  ),
  repeatedly("a receipt that links to its fresh number", 16, (at) =>
    step("comment", { body: "Hello" }, { id: 900 + at, url: `https://example.org/c/${900 + at}` }),
  ),
  repeatedly("one page, with a new screenshot's name and the element that timed out", 24, (at) =>
    failure(
      "browser",
      { code: `click('${at}')` },
      `[Screenshot saved to: /shots/${at}.png]\nTimeoutError: waiting for get_by_test_id("${at}")\n${page(1)}`,
    ),
  ),
  repeatedly("clicks that time out, and the page stays as it was", 24, (at) => [
    timedOut(at, ""),
    step("snapshot", {}, page(1)),
  ]),
  repeatedly("the same hits, found in a different time", 24, (at) =>
    step(
      "search",
      { query: sentence(at) },
      { took: at, hits: times(6, (hit) => ({ score: at + hit, text: paragraph(hit) })) },
    ),
  ),
  repeatedly("a notebook cell that only prints", 24, (at) =>
    step("run_cell", { code: `print("${word(at)}")\nprint('done')` }, `${word(at)}\ndone`),
  ),
  repeatedly("a here-document that is only printed", 24, (at) =>
    shell(`cat <<'END'\n${sentence(at)}\nEND`, sentence(at)),
  ),
  repeatedly("searches that all get the same two words", 48, (at) =>
    step("lookup", { query: sentence(at) }, "Keine Treffer"),
  ),
  repeatedly("a tool that worked once, and now refuses everything", 24, (at) =>
    at === 0 ? step("ask", { at }, paragraph(0)) : failure("ask", { at }, "401 Unauthorized"),
  ),
  repeatedly("a poll and a remark, without end", 130, () => [
    step("get_job", { id: 1 }, { status: "running" }),
    reply("Not there yet."),
  ]),
  repeatedly("one reply", 5, () => reply("I'll get started on that.")),
  repeatedly("empty replies", 5, () => reply("")),
  repeatedly("a promise in ever new words", 12, (at) => reply(`Let me ${sentence(at)}.`)),
  repeatedly("a promise reworded in French", 24, (at) =>
    reply(
      `${["Bien", "Alors", "Voilà"][at % 3]}, je ${["vais", "dois"][at % 2]} corriger le fichier tout de suite.`,
    ),
  ),
  repeatedly("a long apology, reshuffled", 24, (at) =>
    reply(times(12, (part) => sentence((part * (1 + (at % 5)) + at) % 13)).join(". ")),
  ),
  repeatedly("a remark and a known call in turn", 12, () => [reply("One more look."), find]),
  repeatedly("a thought between equal calls", 16, (at) => [think(at), find]),
  repeatedly("a new plan between equal failures", 16, (at) => [
    step("TodoWrite", { todos: [sentence(at)] }, "Todos have been modified."),
    shell("make", "ld: cannot open libz", 2),
  ]),
  repeatedly("a thought and an equal call in each round", 24, (at) =>
    inRound(at, [think(at), find]),
  ),
  ...each(HARNESSES, (name, wrap) =>
    repeatedly(`one result, as ${name} stamps it`, 7, (at) =>
      step("bash", { command: "git status" }, wrap(at, "On branch main")),
    ),
  ),
  ...each(
    {
      UUID: (at) => ({ accepted: true, job: uuid(at) }),
      "serial id": (at) => ({ id: 5000 + at, state: "open" }),
      "camel-case id": (at) => ({ messageId: word(at) }),
      digest: (at) => `Deployed revision ${digest(at).slice(0, 12)}`,
      token: (at) => `Stored as obj_01${word(at)}7Q${at}Zk`,
    },
    (name, receipt) =>
      repeatedly(`one call whose receipt has a fresh ${name}`, 14, (at) =>
        step("notify", { to: "ops" }, receipt(at)),
      ),
  ),
  repeatedly("one comment posted under rising numbers", 14, (at) =>
    step("add_comment", { text: "On it" }, `https://example.com/issues/4#comment-${900 + at}`),
  ),
  ...each(ELEMENTS, (name, element) =>
    repeatedly(`one page renumbered, with ${name}`, 14, (at) =>
      step("browser_click", { ref: at * 40 }, page(1, at * 40 + 7, element)),
    ),
  ),
  repeatedly("one page under a line that quotes each click", 15, (at) =>
    step("click", { selector: `#${word(at)}` }, `Clicked #${word(at)}\n${page(1)}`),
  ),
  repeatedly("clicks that time out on one page", 15, (at) => timedOut(100 + at, page(1))),
  repeatedly("clicks that time out, and show nothing", 12, (at) => timedOut(100 + at, "")),
  repeatedly("scrolling at the foot of a page", 5, () => step("scroll", { by: 500 }, page(1))),
  repeatedly("one long text for any question", 14, (at) =>
    step("oracle", { on: word(at) }, paragraph(1)),
  ),
  ...each(
    {
      "as they were": (_, hits) => hits.join("\n"),
      "under the query": (at, hits) => `Results for "${sentence(at)}":\n${hits.join("\n")}`,
      "ranked anew": (at, hits) => rows(6, (rank) => `${rank + 1}. ${hits[(rank + at) % 6]}`),
      "with new scores": (at, hits) => rows(6, (rank) => `[0.${700 + at + rank}] ${hits[rank]}`),
      "in JSON with new scores": (at, hits) => ({
        query: sentence(at),
        hits: hits.map((title, rank) => ({ title, relevance_score: at + rank / 7 })),
      }),
    },
    (name, print) =>
      repeatedly(`reworded searches with the same hits, ${name}`, 20, (at) =>
        step(
          "docs",
          { query: sentence(at) },
          print(
            at,
            times(6, (hit) => sentence(900 + hit)),
          ),
        ),
      ),
  ),
  repeatedly("one search whose hits have new scores", 9, (at) =>
    step(
      "vector_search",
      { text: "refunds" },
      rows(4, (hit) => `${sentence(hit)} similarity=${at}.${hit}`),
    ),
  ),
  ...each(
    {
      echo: (text) => `cd /app && echo '${text}'`,
      printf: (text) => `printf "${text}"; true`,
      Python: (text) => `python3 -c "print('${text}')"`,
    },
    (name, command) =>
      repeatedly(`commands that only print, with ${name}`, 13, (at) =>
        shell(command(sentence(at)), sentence(at)),
      ),
  ),
  [
    "a round of dozens of equal calls",
    16,
    inRound(
      1,
      times(36, () => find),
    ),
  ],
  [
    "a round of two calls, dozens of times",
    32,
    inRound(
      1,
      times(30, () => [find, read(1)]),
    ),
  ],
  ...["description", "explanation", "reason"].map((key) =>
    repeatedly(`one command with a fresh ${key}`, 5, (at) =>
      step("run_terminal_cmd", { command: "make", [key]: sentence(at) }, "up to date"),
    ),
  ),
  repeatedly("one command under a fresh comment", 5, (at) =>
    shell(`# ${sentence(at)}\nmake`, "up to date"),
  ),
  ...each(
    {
      argument: (at) => ({ idempotencyKey: uuid(at) }),
      header: (at) => ({ headers: { "Idempotency-Key": uuid(at) } }),
      "request id": (at) => ({ request_id: uuid(at) }),
    },
    (name, key) =>
      repeatedly(`three orders made over and over, with a fresh ${name}`, 12, (at) =>
        step("create_order", { item: word(at % 3), ...key(at) }, `Order ${at} placed`),
      ),
  ),
  repeatedly("hand-overs with a new reason", 12, (at) =>
    step(`transfer_to_${["sales", "legal"][at % 2]}`, { reason: sentence(at) }, "Done"),
  ),
  repeatedly("hand-overs with a new summary", 12, (at) =>
    step("handoff", { to: word(at % 3), summary: sentence(at) }, { assistant: word(at % 3) }),
  ),
  repeatedly("hand-overs whose receipt quotes the reason", 12, (at) =>
    step("handoff", { to: word(at % 2), reason: sentence(at) }, `Handed over: ${sentence(at)}`),
  ),
  ...each(
    {
      "one file": (at) =>
        step("Write", { file_path: "a.md", content: paragraph(at) }, `${900 + at} bytes`),
      "two files": (at) => step("save_file", { path: word(at % 2), text: paragraph(at) }, "ok"),
      "a here-document": (at) => shell(`cat > a.md <<'EOF'\n${paragraph(at)}\nEOF`, ""),
      "a long here-document": (at) =>
        shell(`cat <<EOF > a.md\n${paragraph(at).repeat(4)}\nEOF`, ""),
    },
    (name, write) => repeatedly(`overwriting without end: ${name}`, 42, write),
  ),
  ...each(
    {
      "an editor": (at) => [
        step("Edit", { file_path: "a", to: word(at) }, "ok"),
        step("Read", { file_path: "a" }, "x = 1"),
      ],
      sed: (at) => [shell(`sed -i 's/x/${word(at)}/' a.ini`, ""), shell("cat a.ini", paragraph(1))],
      clicks: (at) => [
        step("computer", { action: "left_click", coordinate: [at, 9] }, `Clicked at ${at}, 9`),
        step("computer", { action: "screenshot" }, picture(1)),
      ],
      "clicks, with fresh element numbers": (at) => [
        step("browser_click", { ref: `e${at * 40}` }, "ok"),
        step("browser_snapshot", {}, page(1, at * 40, ELEMENTS.refs)),
      ],
    },
    (name, pair) => repeatedly(`actions that change nothing: ${name}`, 36, pair),
  ),
  repeatedly("edits that say they changed nothing", 40, (at) =>
    step("patch", { with: word(at) }, "No changes made"),
  ),
  repeatedly("a poll that never ends", 40, () => step("get_export", {}, { state: "PENDING" })),
  repeatedly("ever longer sleeps", 125, (at) => shell(`sleep ${at}; cat state`, "not done")),
  repeatedly("one key for ever", 40, () => step("press", { key: "Tab" }, "ok")),
  [
    "known calls made over again, straight after new ones",
    16,
    times(4, () => times(10, (at) => read(1 + at * 30))),
  ],
];

const POLLS = {
  JSON: { operation: "op-7", done: false },
  "a state": "phase: Provisioning",
  "a sentence": "The report is still being generated, check back soon.",
  "a table": "NAME    READY   STATUS\nweb-1   0/1     Pending",
  "one word": "QUEUED",
  "Codex's words": "Wall time: 10.0 seconds\nProcess running with session ID 81\nOutput:\n",
};

export const WORKING = [
  [
    "one error beside documents of one long line",
    times(30, (at) => failure("fetch", { at }, `Error: some images are missing\n${paragraph(at)}`)),
  ],
  ["a poll that counts down", times(30, (at) => step("job", {}, `ETA ${90 - at}s`))],
  [
    "nothing typed into a terminal that is busy",
    times(30, () => step("bash_command", { keystrokes: "", duration: 30 }, "Compiling ledger")),
  ],
  [
    "clicks that time out, each with a new screenshot",
    times(30, (at) => failure("click", { at }, ["TimeoutError", { data: base64(at) }])),
  ],
  ...each({ "one button": () => 7, "new links": (at) => at }, (name, target) => [
    `clicks on ${name} that time out, and a look that shows they worked`,
    times(30, (at) => [
      timedOut(target(at), ""),
      step("snapshot", {}, at < 15 ? page(at) : { data: base64(at) }),
    ]),
  ]),
  [
    "rows deleted from a page by one button",
    times(39, (at) => step("click", { id: 7 }, page(1, 1, ELEMENTS.refs, 60 - at))),
  ],
  ["a key that moves a cursor unseen", times(20, () => step("press", { key: "Left" }, page(1)))],
  [
    "a debugger stepped through a loop",
    times(40, (at) => step("send_input", { text: "next" }, `line ${at % 4}, pass ${at >> 2}`)),
  ],
  [
    "a batch in which most items are refused",
    times(120, (at) =>
      at % 15 ? failure("invite", { at }, "Already a member") : step("invite", { at }, "Invited"),
    ),
  ],
  [
    "a batch whose items are each read, and then mostly refused",
    times(60, (at) => [
      step("get_order", { at }, paragraph(at)),
      at % 12 ? failure("refund", { at }, "Too late") : step("refund", { at }, "Refunded"),
    ]),
  ],
  [
    "a rebase with one conflict after another",
    times(20, (at) => [
      shell("git rebase --continue", `error: could not apply ${sentence(at)}`, 1),
      shell("git checkout --theirs . && git add -A", ""),
    ]),
  ],
  ...each({ English: ["in stock", "sold out"], Chinese: ["有货", "缺货"] }, (name, answers) => [
    `queries answered in a word or two of ${name}`,
    times(200, (at) => step("stock", { query: word(at) }, answers[Number(at % 5 === 0)])),
  ]),
  [
    "rows inserted by a tool that takes a query",
    times(90, (at) => step("sql", { query: `INSERT INTO t VALUES (${at})` }, "1 row affected")),
  ],
  [
    "reports that differ only in their description",
    times(40, (at) => step("report_bug", { level: "low", description: sentence(at) }, "Filed")),
  ],
  ...[
    '{"StackStatus":"CREATE_IN_PROGRESS"}',
    '{"phase":"training"}',
    "web-1 0/1 ContainerCreating",
    "The command has no new output after 30 seconds.",
    "HTTP/1.1 202 Accepted",
    "任务正在处理，请稍候",
    "処理中です",
    "Задача выполняется",
    "Der Auftrag wird noch bearbeitet",
    '{"estado":"pendiente"}',
  ].map((output) => [`a poll that says ${output}`, times(30, () => step("job", {}, output))]),
  [
    "a poll with a remark after each look",
    times(15, () => [step("get_job", { id: 1 }, { status: "running" }), reply("Not there yet.")]),
  ],
  ["a long answer in parts", times(200, (at) => reply(`${paragraph(at)} I will go on.`))],
  ["short answers, each to the point", times(200, (at) => reply(sentence(at)))],
  ["a remark between useful calls", times(60, (at) => [reply("I'll go on."), read(1 + at * 30)])],
  ["two remarks between edits", times(60, (at) => [reply("Next."), reply("Next."), edit(at)])],
  ...each(
    {
      "grep -c": (at) => shell(`grep -c TODO ${word(at)}.c`, "0\n", 1),
      "grep -c, in a host's words": (at) =>
        failure("Bash", { command: `rg -c x ${word(at)}` }, "Exit code 1\n0"),
      diff: (at) =>
        shell(`diff old/${word(at)} ${word(at)}`, "1c1\n< version 1\n---\n> version 2", 1),
      "is-active": (at) => shell(`systemctl is-active ${word(at)}`, "inactive", 3),
      "a closed pipe": (at) => shell(`./export ${at} | head -1`, `error rate ${at}`, 141),
    },
    (name, make) => [`an exit code that is an answer: ${name}`, times(120, make)],
  ),
  [
    "checks still pending",
    times(30, () => shell("gh pr checks 4", "lint\tpass\t9s\ntest\tpending\t0", 8)),
  ],
  ...each(
    {
      commands: (at, refused) =>
        shell(`git branch -d ${word(at)}`, refused ? "error: not fully merged" : "", +refused),
      calls: (at, refused) =>
        step("invite", { user: word(at) }, refused ? "403 Forbidden" : "ok", { isError: refused }),
    },
    (name, make) => [
      `a batch of ${name} of which most are refused`,
      times(150, (at) => make(at, at % 5 > 0)),
    ],
  ),
  [
    "a long row of items refused by name",
    times(80, (at) =>
      at % 16
        ? failure(
            "invite",
            { user: word(at) },
            `Cannot add the user ${word(at)}: this user is already a member of the team`,
          )
        : step("invite", { user: word(at) }, "ok"),
    ),
  ],
  ...each(ELEMENTS, (name, element) => [
    `clicks that time out and open new pages, with ${name}`,
    times(40, (at) => timedOut(7, page(at, 1, element))),
  ]),
  [
    "clicks that time out and open small pages",
    times(40, (at) => timedOut(at, page(at, 1, ELEMENTS.tags, 3))),
  ],
  [
    "clicks that time out, with the way back between",
    times(40, (at) => [timedOut(at, page(at + 1)), timedOut("back", page(0))]),
  ],
  [
    "a form whose every field times out and takes its value",
    times(40, (at) =>
      failure(
        "fill",
        { bid: at, value: at * 3 },
        `TimeoutError\n${page(1)}\n${rows(at + 1, (field) => `textbox '${word(field)}' value='${field * 3}'`)}`,
      ),
    ),
  ],
  [
    "rows deleted from a page one by one",
    times(39, (at) => step("click", { id: at }, page(1, 1, ELEMENTS.refs, 60 - at))),
  ],
  [
    "lines deleted from a file that is read each time",
    times(39, (at) => [
      step("edit", { path: "a", drop: at }, "ok"),
      step("read", { path: "a" }, rows(60 - at, sentence)),
    ]),
  ],
  [
    "a list that only loses lines",
    times(39, (at) => step("list_open", {}, rows(60 - at, sentence))),
  ],
  [
    "records on one form, in which two numbers differ",
    times(90, (at) =>
      step(
        "invoice",
        { at },
        rows(20, (row) => `${sentence(row)} ${row % 10 === 5 ? at : ""}`),
      ),
    ),
  ],
  ["a measure that moves", times(60, (at) => step("metrics", { query: "load" }, `0.${10 + at}`))],
  [
    "a stepper pressed a dozen times",
    times(12, (at) => step("click", { id: 9 }, `${page(1)}\nQuantity ${at}`)),
  ],
  [
    "a table of numbers, page by page",
    times(60, (at) =>
      step("click", { id: 900 + at }, `${page(1)}\n${rows(5, (row) => `cell '${at * 5 + row}'`)}`),
    ),
  ],
  [
    "an error beside new files",
    times(40, (at) =>
      shell(
        `find /srv/${word(at)}`,
        `find: /srv/x: Permission denied\n${rows(6, (row) => sentence(at * 6 + row))}`,
        1,
      ),
    ),
  ],
  ...each(
    {
      "yes or no": (at) => step("is_spam", { text: sentence(at) }, at % 7 ? "no" : "yes"),
      "always the same": (at) => step("get_order_status", { order: at }, "shipped"),
      JSON: (at) => step("lookup", { sku: at }, { sku: at, available: true }),
      Chinese: (at) => step("get_stock", { sku: at }, at % 2 ? "是" : "否"),
      counts: (at) => step("sql", { query: `select count(*) from ${word(at)}` }, [[at % 3]]),
      booleans: (at) => step("ask", { query: sentence(at) }, at % 3 > 0),
      owners: (at) => shell(`stat -c %U ${word(at)}`, "root"),
      ids: (at) => step("get_user_id", { name: word(at) }, uuid(at)),
      times: (at) => step("get_sunrise", { city: word(at) }, clock(at)),
      durations: (at) => step("get_latency", { host: word(at) }, `${at % 90} ms`),
      timetables: (at) =>
        step(
          "get_timetable",
          { stop: at },
          rows(30, (row) => `dep ${clock(at + row)}:${10 + (at % 49)} bus`),
        ),
    },
    (name, make) => [`hundreds of answers to different questions: ${name}`, times(450, make)],
  ),
  [
    "pages of nothing but ids",
    times(60, (at) =>
      step(
        "next_page",
        {},
        rows(20, (row) => uuid(at * 20 + row)),
      ),
    ),
  ],
  [
    "rows that differ only in their ids",
    times(60, (at) =>
      step(
        "list_jobs",
        { at },
        times(20, (row) => ({ id: at * 20 + row, ok: true })),
      ),
    ),
  ],
  [
    "a new score for each new setting",
    times(90, (at) =>
      step(
        "evaluate",
        { rate: at },
        rows(30, (row) => `${word(row)} score: 0.${at * 31 + row}`),
      ),
    ),
  ],
  [
    "a queue that hands out ids",
    times(90, (at) => [step("pop", {}, { id: at }), step("process", { id: at }, "ok")]),
  ],
  ...each(
    {
      add_todo: (at) => ({ description: sentence(at), list: "home" }),
      update_todo: (at) => ({ id: at, done: true }),
      create_plan: (at) => ({ name: word(at) }),
      plan_route: (at) => ({ to: word(at) }),
      list_todos: (at) => ({ project: word(at) }),
    },
    (name, args) => [`a tool named ${name}`, times(300, (at) => step(name, args(at), "ok"))],
  ),
  [
    "a tool named plan that answers at length",
    times(200, (at) => step("plan", { to: word(at) }, paragraph(at))),
  ],
  ...each(POLLS, (name, output) => [
    `a poll under any name that answers with ${name}`,
    times(30, () => step("get_thing", { id: 1 }, output)),
  ]),
  ...each(
    {
      press_key: step("press_key", { key: "Backspace" }, "Pressed"),
      send_keys: step("send_keys", { keys: "Down" }, ""),
      computer: step("computer", { action: "key", text: "Tab" }, "ok"),
      scroll: step("mouse_scroll", { by: 3 }, "Scrolled down"),
      button: step("click", { x: 40, y: 90 }, "Clicked"),
      xdotool: shell("xdotool key Right", ""),
    },
    (name, press) => [
      `one key many times, by ${name}`,
      times(6, (at) => [...times(25, () => press), step("screenshot", {}, picture(at))]),
    ],
  ),
  [
    "a round of many key presses",
    inRound(
      1,
      times(30, () => step("press", { key: "Up" }, "ok")),
    ),
  ],
  [
    "a round of dice",
    inRound(
      1,
      times(48, (at) => step("roll", {}, at % 6)),
    ),
  ],
  [
    "one file rewritten, and checked each time",
    times(60, (at) => [
      step("write_file", { path: "a.ts", content: paragraph(at) }, "ok"),
      shell("tsc", ""),
    ]),
  ],
  [
    "one file appended to",
    times(90, (at) => [
      shell(`echo ${word(at)} >> a`, ""),
      step("write", { path: "b", mode: "append", text: word(at) }, "ok"),
    ]),
  ],
  [
    "a note of progress overwritten between real writes",
    times(90, (at) =>
      [word(at), "progress"].map((path) => step("write_file", { path, content: word(at) }, "ok")),
    ),
  ],
  [
    "edits with a look at the brief between",
    times(60, (at) => [edit(at), read(1, 30, "brief.md")]),
  ],
  [
    "commands that do something and say so",
    times(90, (at) => shell(`touch ${word(at)} && echo done`, "done")),
  ],
  ["variables printed one by one", times(90, (at) => shell(`echo $${word(at)}`, "1"))],
];
