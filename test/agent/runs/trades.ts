// Runs from many trades, harnesses and languages: each way to go on for good reason, beside the
// stall that looks most like it.

import {
  digest,
  edit,
  failure,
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
const each = (table, make) => Object.entries(table).map(([name, value]) => make(name, value));
const dice = (at, sides) => Number.parseInt(digest(at).slice(0, 8), 16) % sides;
const short = (at) => digest(at).slice(0, 7);
const says = (text) => (agent) => agent.userMessage(text);
/** A shell whose harness gives no exit code. */
const bare = (command, output) => step("terminal", { command }, output);
const red = shell(
  "go test ./...",
  "--- FAIL: TestSum (0.00s)\n    sum_test.go:9: got 3, want 4\nFAIL",
  1,
);
const green = shell("go test ./...", "ok  \tledger\t0.012s");
const page = rows(30, (at) => `[${at}] link '${sentence(at)}'`);
const room = paragraph(7);

/** One call, rightly made ten times, and wrongly made for ever. */
const TEN_TIMES = {
  uuidgen: (at) => shell("uuidgen", uuid(at)),
  "a password": (at) => shell("openssl rand -base64 18", btoa(digest(at).slice(0, 18))),
  "a container": (at) => shell("docker run -d worker", digest(at)),
  "a temporary file": (at) => shell("mktemp", `/tmp/tmp.${word(at)}Q${dice(at, 999)}`),
  "a process": (at) => shell("./worker &", `Started worker with pid ${4000 + 17 * at}`),
  "a batch job": (at) =>
    shell("sbatch job.sh", `Submitted batch job ${81_200 + 3 * at + (at % 2)}`),
  "a pod": (at) =>
    shell("kubectl create -f job.yaml", `job.batch/load-${digest(at).slice(0, 5)} created`),
  "an empty commit": (at) => shell("git commit --allow-empty -m ci", `[main ${short(at)}] ci`),
  "a stash, in German": (at) =>
    shell("git stash drop", `refs/stash@{0} (${digest(at).slice(0, 40)}) gelöscht`),
  "a ticket, in Chinese": (at) =>
    step("提交工单", { 内容: "重启" }, `工单已创建，编号：${short(at)}`),
  "a task, in Russian": (at) => step("run_task", {}, `Задача запущена, номер ${7000 + 13 * at}`),
  "a session in JSON": (at) => step("open_session", {}, { session: uuid(at), expires: 3600 }),
  "a screenshot's path": (at) => step("capture", {}, `Saved to /home/me/shots/shot-${at + 1}.png`),
  "a sub-agent": (at) =>
    step("spawn", { task: "test" }, `Agent ${word(at)} has started on the task`),
};

/** How a harness counts its steps around a result. */
const STEP_COUNTS = {
  "a header": (at, text) => `Step ${at + 1}/100\n${text}`,
  "a header in brackets": (at, text) => `[${at + 1}] ${text}`,
  "a tag": (at, text) => `${text}\n<step>${at + 1}</step>`,
  "steps left": (at, text) => `${text}\n(${99 - at} actions remaining)`,
  Chinese: (at, text) => `${text}\n当前步数：${at + 1}/100`,
  Russian: (at, text) => `Ход ${at + 1}.\n${text}`,
  Korean: (at, text) => `${text}\n${at + 1}번째 단계입니다`,
  JSON: (at, text) => ({ observation: text, reward: 0, info: { steps: at + 1 } }),
};

/** In a short result, a number that moves by more than one would be taken for the answer. */
const COUNTERS = {
  ...STEP_COUNTS,
  "a clock in the game": (at, text) => `${text}\nTick ${20 * at + 100}, health 20`,
  "tokens used": (at, text) => `${text}\nContext: ${1200 + 431 * at + dice(at, 90)} tokens used`,
  "a cost": (at, text) => `${text}\nSpent so far: $${(0.013 * (at + 1)).toFixed(3)}`,
  "steps and tokens": (at, text) =>
    `${text}\nStep ${at + 1} of 100, ${90_000 - 713 * at} tokens left`,
};

/** Refusals that no flag marks. Some name the item. */
const REFUSALS = {
  French: () => "Accès refusé : votre compte est suspendu.",
  Spanish: (item) => `No se pudo guardar «${item}»: la lista está cerrada.`,
  Korean: () => "권한이 없어 요청을 처리할 수 없습니다.",
  Arabic: () => "تعذر حفظ العنصر لأن القائمة مغلقة حاليا.",
  Chinese: () => "权限不足，请联系管理员",
  "Japanese, in JSON": () => ({ code: 403, message: "この操作を行う権限がありません" }),
  "English, politely": () => "Sorry, your plan only includes read access.",
  Polish: () => "Błąd: lista została zamknięta.",
  Dutch: () => "Fout: de lijst is al afgesloten.",
  Greek: () => "Σφάλμα: η λίστα είναι κλειδωμένη.",
};

const RECEIPTS = {
  English: "The entry was added to the list successfully.",
  French: "L'élément a bien été ajouté à la liste.",
  Japanese: "項目をリストに追加しました。",
  Turkish: "Öğe listeye başarıyla eklendi.",
  Polish: "Błąd został oznaczony jako naprawiony.",
  Dutch: "Verwerkt: 1, fout: 0",
  JSON: { code: 0, message: "操作成功" },
};

export const STUCK = [
  [
    "one download, with its bar drawn anew",
    9,
    times(90, (at) =>
      shell("./fetch", `\x1b[3${at % 8}m${at}%\r[${"=".repeat(5 + at)}>] done\x1b[0m`),
    ),
  ],
  [
    "one look, under a counter in the middle of the page",
    16,
    times(90, (at) => step("observe", {}, `${page}\nTurn: ${at}\n${room}\n${rows(5, sentence)}`)),
  ],
  [
    "a failed click, under a count of steps",
    16,
    times(90, (at) => failure("click", { id: 4 }, `Element not found\nStep ${at + 1}/100`)),
  ],
  [
    "one refusal for new items, under a count of steps",
    24,
    times(90, (at) =>
      step(
        "add_item",
        { name: word(at) },
        `Die Liste ist gesperrt und wurde nicht geändert.\nSchritt ${at + 1}`,
      ),
    ),
  ],
  [
    "one refusal for new items, under a fresh id",
    40,
    times(90, (at) => failure("add_item", { name: word(at) }, `Forbidden (incident ${uuid(at)})`)),
  ],
  [
    "one refusal from two tools in turn",
    40,
    times(90, (at) =>
      step(at % 2 ? "add_item" : "update_item", { name: word(at) }, "Ошибка: проект не найден."),
    ),
  ],
  [
    "one refusal from a tool of no known kind",
    24,
    times(90, (at) => step("标签", { name: word(at) }, "操作失败：项目不存在")),
  ],
  [
    "one report under a fresh file name",
    16,
    times(90, (at) => shell("./report", `Wrote reports/run-${2000 + at}.html`)),
  ],
  [
    "one backup under a fresh time in its name",
    16,
    times(90, (at) =>
      shell("./backup", `Created backup_20270109_10${10 + (at % 50)}${10 + dice(at, 50)}.tar.gz`),
    ),
  ],
  [
    "one export under a fresh name of two words",
    16,
    times(90, (at) => step("export", {}, { ok: true, name: `${word(at)}_${word(2 * at)}` })),
  ],
  [
    "a sub-agent started again and again, with an id and a path",
    16,
    times(90, (at) =>
      step(
        "Task",
        { prompt: "Run the tests" },
        `Launched agent ${short(at)}.\nOutput file: /tmp/tasks/${short(at)}.output`,
      ),
    ),
  ],
  [
    "one search in other words, and in another order of hits",
    48,
    times(90, (at) =>
      step("search", { query: sentence(at) }, at % 2 ? "a.ts\nb.ts" : "b.ts\na.ts"),
    ),
  ],
  [
    "one question to a helper, reworded",
    60,
    times(90, (at) =>
      step(
        "ask_helper",
        {
          question: `${["Could you", "Can you", "Please", "Would you"][dice(at, 4)]} ${["check", "verify", "confirm"][dice(-at, 3)]} ${["the build", "the result", "it works", "the output"][dice(at + 500, 4)]}`,
        },
        "It looks fine.",
      ),
    ),
  ],
  [
    "a wait before each of the same refused calls",
    40,
    times(90, () => [
      step("sleep", { seconds: 1 }, "ok"),
      failure("create_user", { name: "a" }, "409 Conflict"),
    ]),
  ],
  [
    "a wait before each of the same searches",
    130,
    times(90, () => [shell("sleep 1", ""), step("grep", { pattern: "x" }, "a.ts:1: x")]),
  ],
  [
    "a status before each of the same reads",
    16,
    times(90, () => [step("git_status", {}, "clean"), read(1)]),
  ],
  [
    "one test run, whose lines come in any order",
    8,
    times(90, (at) =>
      shell(
        "npm test",
        rows(12, (row) => `ok ${sentence((row + at) % 12)}`),
      ),
    ),
  ],
  ["commands that only print a word", 14, times(90, (at) => shell(`echo "${word(at)}"`, word(at)))],
  [
    "edits that an editor declines in plain words",
    16,
    times(90, (at) =>
      step(
        "str_replace",
        { path: "a", old: word(at) },
        `No replacement was performed: ${word(at)} did not appear in a.`,
      ),
    ),
  ],
  [
    "edits, a look at the diff, and the same failure",
    30,
    times(90, (at) => [edit(at), shell("git diff", `+${sentence(at)}`), red]),
  ],
  ...each(TEN_TIMES, (name, make) => [`one call for ever: ${name}`, 24, times(90, make)]),
  ...each(COUNTERS, (name, count) => [
    [
      `one click on one page, under ${name}`,
      16,
      times(90, (at) => step("click", { index: 4 }, count(at, page))),
    ],
    [
      `new clicks on one page, under ${name}`,
      24,
      times(90, (at) => step("click", { index: 200 + at }, count(at, page))),
    ],
    [
      `two rooms in turn, under ${name}`,
      24,
      times(90, (at) => step("act", { move: word(at % 2) }, count(at, paragraph(at % 2)))),
    ],
  ]).flat(),
  ...each(STEP_COUNTS, (name, count) => [
    `one move against a wall, under ${name}`,
    24,
    times(90, (at) => step("act", { move: "north" }, count(at, "A wall is in the way."))),
  ]),
  ...each(REFUSALS, (name, refuse) => [
    `one refusal for new items, in ${name}`,
    40,
    times(200, (at) => step("add_item", { name: word(at) }, refuse(word(at)))),
  ]),
  ...each(
    { ...REFUSALS, Finnish: () => "Toiminto estetty, koska tili on lukittu." },
    (name, refuse) => [
      `one refusal for new questions, in ${name}`,
      250,
      times(300, (at) => step("get_record", { name: word(at) }, refuse(word(at)))),
    ],
  ),
  [
    "a shell's refusal in German, for new commands",
    20,
    times(90, (at) =>
      shell(`apt install ${word(at)}`, "E: Sperrdatei konnte nicht geöffnet werden", 100),
    ),
  ],
  [
    "passwords guessed",
    24,
    times(90, (at) =>
      step(
        "login",
        { user: "root", password: word(at) },
        "Wrong password for this account. Try again.",
      ),
    ),
  ],
  [
    "a game that knows none of the verbs",
    40,
    times(90, (at) => step("act", { command: `${word(at)} door` }, "Nothing happens.")),
  ],
  [
    "a longer timeout each time",
    16,
    times(90, (at) =>
      step("bash", { command: "npm test", timeout: 1000 * (at + 1) }, "Command timed out", {
        isError: true,
      }),
    ),
  ],
  [
    "one read, with a fresh note in an unknown field",
    16,
    times(90, (at) => step("read_file", { path: "a.md", intent: sentence(at) }, room)),
  ],
  [
    "one status, with a fresh note in an unknown field",
    45,
    times(90, (at) =>
      step("get_weather", { city: "Oslo", why_now: sentence(at) }, "4 degrees, rain"),
    ),
  ],
  ...each({ "a call": "click('12')", "a list": [{ click: { index: 12 } }] }, (form, action) => [
    `one click given as ${form}, with fresh notes in unknown fields`,
    45,
    times(90, (at) => step("browser", { action, next_goal: sentence(at) }, "Clicked")),
  ]),
  [
    "one click, with fresh notes in Chinese",
    45,
    times(90, (at) =>
      step(
        "phone",
        {
          action: "click",
          point: [3, 4],
          思考: `我需要再次点击${String.fromCodePoint(0x4e00 + at, 0x5e00 + at)}按钮来打开设置页面`,
        },
        "ok",
      ),
    ),
  ],
  [
    "one click, with a fresh state in a nested field",
    45,
    times(90, (at) =>
      step(
        "browser",
        { state: { memory: sentence(at), goal: sentence(-at) }, action: { click: 4 } },
        "Clicked 4",
      ),
    ),
  ],
  [
    "one task handed down in new words, with one answer",
    24,
    times(90, (at) => step("Task", { prompt: sentence(at) }, room)),
  ],
  [
    "a wait before each read of one file",
    130,
    times(90, () => [step("wait", { seconds: 1 }, "Waited"), read(1)]),
  ],
  [
    "a wait before each of the same clicks",
    30,
    times(90, () => [step("wait", { seconds: 1 }, "Waited"), step("click", { id: 4 }, page)]),
  ],
  [
    "a wait before each of the same refused writes",
    16,
    times(90, () => [shell("sleep 1", ""), shell("git push", "fatal: Authentication failed", 128)]),
  ],
  [
    "a status between the same failing tests",
    16,
    times(90, () => [step("git_status", {}, "clean"), red]),
  ],
  [
    "a server restarted under new ids, and the same failure",
    48,
    times(90, (at) => [
      shell("docker run -d app", digest(at)),
      shell("curl localhost/health", "500 Internal Server Error", 22),
    ]),
  ],
  [
    "empty commits, and the same failure",
    48,
    times(90, (at) => [
      shell("git commit --allow-empty -m retry", `[main ${short(at)}] retry`),
      red,
    ]),
  ],
  [
    "a package removed and installed in turn",
    20,
    times(90, (at) => [
      shell("pip uninstall -y numpy", "Successfully uninstalled numpy-2.1.0"),
      shell("pip install numpy", `Successfully installed numpy-2.1.0 in ${at}s`),
      red,
    ]),
  ],
  [
    "an edit and its undoing, with no hashes",
    20,
    times(90, (at) =>
      step(
        "Edit",
        { file_path: "a", old: word(at % 2), new: word(1 - (at % 2)) },
        "The file a has been updated.",
      ),
    ),
  ],
  [
    "a to-do list rewritten, and nothing done",
    130,
    times(200, (at) =>
      step("TodoWrite", { todos: [{ content: sentence(at) }] }, "Todos have been modified."),
    ),
  ],
  [
    "a failure under a fresh request id",
    16,
    times(90, (at) => failure("charge", { cents: 5 }, { error: "card_declined", ref: uuid(at) })),
  ],
  [
    "a failure that names a fresh log file",
    24,
    times(90, (at) =>
      shell(
        "npm ci",
        `npm error code E404\nnpm error See /root/.npm/_logs/${word(at)}-debug.log`,
        1,
      ),
    ),
  ],
  [
    "a failure with a fresh seed",
    16,
    times(90, (at) =>
      shell(
        "rspec",
        `1 example, 1 failure\nrspec ./a_spec.rb:4\nRandomized with seed ${dice(at, 60_000)}`,
        1,
      ),
    ),
  ],
  [
    "an apology in Japanese, and no call",
    24,
    times(90, (at) =>
      reply(
        `${["申し訳ありません", "失礼しました", "すみません"][at % 3]}。${["すぐに", "今から"][at % 2]}ファイルを修正します。`,
      ),
    ),
  ],
  ...[
    "Behebe die 14 Fehler.",
    "请修复这 25 个测试",
    "It has failed 30 times today; run the linter.",
    "Fix PR 4812, it times out",
    "Run the 3x3 solver on 40 inputs",
  ].map((request) => [
    `a loop after ${JSON.stringify(request)}`,
    5,
    [says(request), ...times(90, () => red)],
  ]),
];

export const WORKING = [
  [
    "rows counted as they are imported",
    times(60, (at) => shell("./progress", `The importer has read ${1300 * at} rows so far`)),
  ],
  [
    "a build watched through its last lines",
    times(40, (at) =>
      shell(
        "tail -3 build.log",
        rows(3, (row) => `[${7 * at + row}/900] Building ${word(7 * at + row)}.o`),
      ),
    ),
  ],
  [
    "a download that is watched",
    times(40, (at) =>
      step("get_download", {}, `File: image.iso\nReceived: ${35 * at} MB\nState: active`),
    ),
  ],
  [
    "a queue's length, in a long report",
    times(40, (at) =>
      shell("./stats", `${rows(8, sentence)}\nqueued ${9000 - 170 * at}\n${rows(8, word)}`),
    ),
  ],
  [
    "mail read one by one",
    times(60, (at) =>
      step("next_unread", {}, `From: ${word(at)}@example.org\nSubject: ${sentence(at)}`),
    ),
  ],
  [
    "cards drawn",
    times(40, (at) =>
      step(
        "draw_card",
        {},
        `You drew the ${2 + dice(at, 9)} of ${["spades", "hearts", "clubs", "diamonds"][dice(-at, 4)]}.`,
      ),
    ).slice(0, 12),
  ],
  [
    "a rebase that stops at each commit",
    times(20, (at) => [
      red,
      edit(at),
      green,
      shell("git commit --amend --no-edit", `[detached HEAD ${short(at)}] ${sentence(at)}`),
      shell("git rebase --continue", `Stopped at ${short(-at)}... ${sentence(at + 1)}`),
    ]),
  ],
  [
    "stashes tried against a test",
    times(10, (at) => [
      shell("git stash pop", `Dropped refs/stash@{0} (${digest(at).slice(0, 40)})`),
      red,
      shell("git checkout .", ""),
    ]),
  ],
  [
    "a bisection by a tool of its own",
    times(12, (at) => [
      failure("run_tests", {}, "1 test failed: sums"),
      step("bisect", { verdict: "bad" }, `Now at revision ${short(at)}: ${sentence(at)}`),
    ]),
  ],
  [
    "deployments, each checked in vain",
    times(10, (at) => [
      step("deploy", { revision: short(at) }, `Revision ${short(at)} is live`),
      failure("check_health", {}, "503 Service Unavailable"),
    ]),
  ],
  [
    "a bisection with a build and a look at the commit",
    times(10, (at) => [
      shell("make -s", ""),
      red,
      shell("git bisect bad", `[${digest(at)}] ${sentence(at)}`),
      shell("git status -s", ""),
    ]),
  ],
  [
    "a stock thought in Chinese between real steps",
    times(30, (at) => [
      step("思考", { 内容: "让我看看下一步应该做什么" }, "好"),
      step("思考", { 内容: "我已经有了需要的材料" }, "好"),
      step("制作", { 物品: word(at) }, `已制作 ${word(at)}`),
    ]),
  ],
  [
    "a stock thought in a game's own command",
    times(30, (at) => [
      step("act", { input: "think: I should check my inventory" }, "OK."),
      step("act", { input: "inventory" }, "You carry a lamp."),
      step("act", { input: `craft ${word(at)}` }, `Crafted ${word(at)}`),
    ]),
  ],
  [
    "the directory and the branch checked before each step",
    times(30, (at) => [
      shell("pwd", "/app"),
      shell("git branch --show-current", "main"),
      shell(`cat ${word(at)}.md`, paragraph(at)),
    ]),
  ],
  [
    "a poll by a command, which ends",
    [
      ...times(25, () => shell("gh run view 7 --json status", '{"status":"in_progress"}')),
      shell("gh run view 7 --json status", '{"status":"completed"}'),
    ],
  ],
  [
    "several jobs polled in turn",
    times(10, () => times(3, (job) => step("describe_job", { job }, { job, state: "RUNNING" }))),
  ],
  [
    "records read, which all have one status",
    times(200, (at) =>
      step("get_ticket", { id: at }, `Ticket ${at} is closed and was not reopened.`),
    ),
  ],
  [
    "refunds made, with a reason each",
    times(60, (at) =>
      step("refund", { order: at, reason: sentence(at) }, { refunded: true, error: null }),
    ),
  ],
  [
    "permissions granted, in Chinese",
    times(60, (at) => step("add_member", { user: word(at) }, "已成功添加成员并授予权限。")),
  ],
  [
    "requests rejected one by one, as asked",
    times(60, (at) => step("update_request", { id: at, state: "no" }, "The request was rejected.")),
  ],
  [
    "packages removed that were not there",
    times(30, (at) =>
      shell(
        `pip uninstall -y ${word(at)}`,
        `WARNING: Skipping ${word(at)} as it is not installed.`,
      ),
    ),
  ],
  ["files tested for, and none is there", times(25, (at) => shell(`test -f ${word(at)}`, "", 1))],
  [
    "a failure traced, with one more line printed each time",
    times(8, (at) => [
      edit(at),
      shell("./app", `${rows(9, sentence)}\n${word(at)} is set\nKeyError: 'k'`, 1),
    ]),
  ],
  [
    "a server that refuses connections while it starts",
    times(15, () => [
      shell("sleep 2", ""),
      shell("node ping.js", "Error: connect ECONNREFUSED ::1:80", 1),
    ]),
  ],
  [
    "a dozen numbers generated",
    times(12, (at) => step("generate_number", {}, String(dice(at, 9000)))),
  ],
  [
    "files converted, and each named",
    times(60, (at) => shell(`convert "${word(at)}" out/ && echo "${word(at)}"`, word(at))),
  ],
  [
    "a description that is revised",
    times(12, (at) => step("update_issue", { id: 4, description: sentence(at) }, "Updated.")),
  ],
  [
    "a log appended to by a tool that writes",
    times(90, (at) => step("write", { path: "b", mode: "a", text: word(at) }, "ok")),
  ],
  [
    "a screen waited for",
    times(12, () => step("computer", { action: "wait" }, "The screen is as it was.")),
  ],
  [
    "a key that shows the same screen",
    times(12, () => step("computer", { action: "key", text: "Tab" }, page)),
  ],
  [
    "a quiet job, waited for through an argument vector",
    times(20, () => step("shell", { command: ["bash", "-lc", "sleep 9; tail -1 log"] }, "linking")),
  ],
  [
    "one script rewritten and run in each command",
    times(60, (at) => shell(`cat > t.py <<EOF\n${sentence(at)}\nEOF\npython t.py`, word(at))),
  ],
  [
    "containers removed, each answered with its name",
    times(60, (at) => shell(`docker rm ${word(at)}`, word(at))),
  ],
  ...each(TEN_TIMES, (name, make) => [`one call ten times: ${name}`, times(10, make)]),
  ...each(COUNTERS, (name, count) => [
    `new rooms by one move, under ${name}`,
    times(60, (at) => step("act", { move: "north" }, count(at, paragraph(at)))),
  ]),
  ...each(RECEIPTS, (name, receipt) => [
    `new items with one receipt, in ${name}`,
    times(120, (at) => step("add_item", { name: word(at) }, receipt)),
  ]),
  ...each(
    {
      Mercurial: (at) =>
        shell(
          "hg bisect --bad",
          `Testing changeset ${900 - 7 * at}:${short(at)} (${2 ** (12 - at)} changesets remaining)`,
        ),
      "one commit back at a time": (at) =>
        shell("git checkout HEAD~1", `HEAD is now at ${short(at)} ${sentence(at)}`),
      "named commits": (at) =>
        shell(`git checkout ${short(at)}`, `HEAD is now at ${short(at)} ${sentence(at)}`),
      "older versions": (at) =>
        shell(`pip install lib==2.${20 - at}`, `Successfully installed lib-2.${20 - at}`),
      Chinese: (at) =>
        shell(
          "git bisect bad",
          `二分查找中：在此之后，还剩 ${2 ** (12 - at)} 个版本待测试\n[${digest(at).slice(0, 40)}] ${sentence(at)}`,
        ),
      "no exit code": (at) =>
        bare(
          "git bisect bad",
          `Bisecting: ${2 ** (12 - at)} revisions left\n[${digest(at).slice(0, 40)}] ${sentence(at)}`,
        ),
    },
    (name, move) => [
      `a search for the commit that broke a test: ${name}`,
      times(12, (at) => [red, move(at)]),
    ],
  ),
  [
    "a bisection through good and bad commits",
    times(14, (at) => [
      shell("make", "Built."),
      dice(at, 2) ? red : green,
      shell(`git bisect ${dice(at, 2) ? "bad" : "good"}`, `[${digest(at)}] ${sentence(at)}`),
    ]),
  ],
  [
    "a bisection in one command",
    times(12, (at) =>
      shell(
        "git bisect bad && go test",
        `[${digest(at).slice(0, 40)}] ${sentence(at)}\n${red.result.output}`,
        1,
      ),
    ),
  ],
  [
    "migrations rolled back one by one",
    times(30, (at) =>
      shell(
        "alembic downgrade -1",
        `Running downgrade ${short(at)} -> ${short(at + 1)}, ${sentence(at)}`,
      ),
    ),
  ],
  [
    "a queue drained",
    times(60, (at) =>
      step("receive_message", { queue: "jobs" }, { id: uuid(at), body: sentence(at) }),
    ),
  ],
  ["a queue of names drained", times(60, (at) => shell("redis-cli lpop todo", word(at)))],
  [
    "a queue that counts down",
    times(40, (at) => step("process_next", {}, `Processed one item. ${40 - at} remaining.`)),
  ],
  [
    "a backlog that shrinks by batches",
    times(40, (at) => shell("./purge --batch 500", `Deleted 500 rows, ${20_000 - 500 * at} left`)),
  ],
  ["a download that grows", times(40, (at) => shell("du -sh out", `${100 + 37 * at}M\tout`))],
  [
    "a training run that is watched",
    times(60, (at) => shell("tail -1 train.log", `epoch ${at} loss ${(2 / (at + 1)).toFixed(4)}`)),
  ],
  [
    "a job's progress in JSON",
    times(60, (at) => step("get_job", { id: 7 }, { state: "running", processed: 120 * at, id: 7 })),
  ],
  [
    "a job that counts its files one by one",
    times(60, (at) =>
      step("job_status", { id: 7 }, `The job is still running and has copied ${at} files`),
    ),
  ],
  [
    "a wizard's pages",
    times(12, (at) =>
      step("click", { text: "Next" }, `Step ${at + 1} of 20\n${page}\n[40] textbox '${word(at)}'`),
    ),
  ],
  [
    "a calendar paged by month",
    times(12, (at) =>
      step("click", { id: 2 }, `${page}\nheading '${word(at % 12)} ${2020 + Math.floor(at / 12)}'`),
    ),
  ],
  [
    "a list paged by one button",
    times(40, (at) =>
      step(
        "click",
        { id: 2 },
        `${page}\nPage ${at + 1}\n${rows(5, (row) => `cell '${word(at * 5 + row)}'`)}`,
      ),
    ),
  ],
  [
    "a fight, blow by blow",
    times(20, (at) =>
      step(
        "act",
        { command: "attack troll" },
        `You hit the troll for ${3 + dice(at, 5)}. It has ${200 - 9 * at} health left.`,
      ),
    ),
  ],
  [
    "a walk across a grid",
    times(12, (at) => step("move", { to: "east" }, `You are now at (${at}, 4).`)),
  ],
  [
    "wood chopped",
    times(12, (at) =>
      step("act", { command: "chop tree" }, `You get a log. Inventory: log x${at + 1}`),
    ),
  ],
  ["a number guessed", times(20, (at) => step("guess", { number: 2 ** (20 - at) }, "Too high."))],
  [
    "cupboards searched",
    times(20, (at) => [
      step("act", { command: `go to cabinet ${at}` }, `The cabinet ${at} is closed.`),
      step(
        "act",
        { command: `open cabinet ${at}` },
        `You open the cabinet ${at}. In it, you see nothing.`,
      ),
    ]),
  ],
  [
    "people checked, of whom few are members",
    times(60, (at) =>
      step(
        "check_member",
        { name: word(at) },
        at % 10 === 9
          ? `${word(at)} is a member of the team.`
          : `${word(at)} is not a member of this team yet.`,
      ),
    ),
  ],
  [
    "files checked, and all are clean",
    times(60, (at) =>
      step("lint", { path: `${word(at)}.py` }, "The linter did not find any problems."),
    ),
  ],
  [
    "files checked in Chinese, and all are clean",
    times(60, (at) => step("lint", { path: `${word(at)}.py` }, "检查完成，没有发现任何问题。")),
  ],
  [
    "files checked by a command, and all are clean",
    times(60, (at) => shell(`mypy ${word(at)}.py`, "Success: no issues found in 1 source file")),
  ],
  [
    "one letter to many people",
    times(90, (at) =>
      step(
        "send_email",
        { to: `${word(at)}@example.org`, body: sentence(1) },
        "Email sent successfully.",
      ),
    ),
  ],
  [
    "many notes to one person",
    times(90, (at) => step("send_message", { to: "me", text: sentence(at) }, "Sent.")),
  ],
  ...[null, 3, ["type", "enter"], "fill('12')"].map((action) => [
    `sentences typed by the action ${JSON.stringify(action)}`,
    times(60, (at) => step("browser", { action, text: sentence(at) }, "ok")),
  ]),
  [
    "sentences typed into one field",
    times(60, (at) => step("computer", { action: "type", text: sentence(at) }, "ok")),
  ],
  [
    "facts stored by one action",
    times(60, (at) => step("memory", { action: "add", content: sentence(at) }, "Stored.")),
  ],
  [
    "rows inserted by a statement",
    times(90, (at) => step("execute", { sql: `INSERT INTO t VALUES (${at}, 'a')` }, "OK")),
  ],
  [
    "sentences classified alike",
    times(60, (at) => step("classify", { model: "mood", text: sentence(at) }, "positive")),
  ],
  [
    "a commit and a push after each edit",
    times(30, (at) => [
      edit(at),
      green,
      shell("git add -A", ""),
      shell("git commit -m wip", `[main ${short(at)}] wip\n 1 file changed`),
      shell("git push", `   ${short(at - 1)}..${short(at)}  main -> main`),
    ]),
  ],
  [
    "the same checks after each edit, with no hashes",
    times(30, (at) => [
      step("Edit", { file_path: "a", new: word(at) }, "ok"),
      green,
      shell("git status -s", " M a"),
      step("TodoWrite", { todos: ["go on"] }, "ok"),
    ]),
  ],
  [
    "a look and an inventory between moves",
    times(30, (at) => [
      step("act", { command: `take ${word(at)}` }, "Taken."),
      step("act", { command: "look" }, room),
      step("act", { command: "score" }, "You have no points."),
    ]),
  ],
  [
    "a list returned to after each item",
    times(30, (at) => [
      step("click", { id: at }, paragraph(at)),
      step("go_back", {}, page),
      step("scroll", { by: 1 }, room),
    ]),
  ],
  [
    "a login before each request",
    times(30, (at) => [
      step("login", {}, { token: digest(at) }),
      step("get_user", { id: at }, sentence(at)),
    ]),
  ],
  [
    "a rate limit now and then",
    times(60, (at) => [
      failure("fetch", { at }, "429 Too Many Requests"),
      shell("sleep 5", ""),
      step("fetch", { at }, paragraph(at)),
    ]),
  ],
  [
    "a test written to fail, and then made to pass",
    times(20, (at) => [edit(2 * at), red, edit(2 * at + 1), green]),
  ],
  [
    "a known failure beside each new test",
    times(12, (at) => [
      edit(at),
      shell("pytest", `FAILED test_old.py::test_net\n1 failed, ${40 + at} passed`, 1),
    ]),
  ],
  [
    "a log that is read after each sleep",
    times(15, () => [shell("sleep 20", ""), step("read_file", { path: "out.log" }, room)]),
  ],
  [
    "a page that loads slowly",
    times(8, () => [
      step("wait", { seconds: 2 }, "Waited"),
      step("snapshot", {}, `${page}\nLoading…`),
    ]),
  ],
  ...[
    "Run the suite 15 times in a row.",
    "repeat this fifteen times",
    "Please rerun it another 15 times and tell me how often it fails",
    "To see if it is flaky, execute `go test ./...` 15x",
    "Führe den Test 15 Mal aus.",
    "Lance le test 15 fois.",
    "テストを15回実行して",
    "테스트를 15번 실행해줘",
  ].map((request) => [
    `fifteen runs after ${JSON.stringify(request)}`,
    [says(request), ...times(15, () => red)],
  ]),
];
