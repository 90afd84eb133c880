import * as z from "zod";
import { DOCS, TESTS } from "./files.ts";
import {
  amount,
  count,
  duration,
  expecting,
  listOf,
  oneOf,
  problem,
  rule,
  section,
  shorthand,
  text,
} from "./values.ts";
import { isTimezone, readDays, readHours } from "./window.ts";

export const CONTRACT_PATHS = [".github/nightloop.yml", ".github/nightloop.yaml"] as const;
export const MOST_ITEMS = 100_000;

const command = text("a shell command (in quotes if YAML would read it as something else)", '"npm test"');
const prose = text("a sentence", "The issue's acceptance criteria hold");

function matching(what: string, example: string, fits: (value: string) => unknown): z.ZodType<string> {
  return text(what, example).refine(fits, expecting(what, example));
}

const glob = matching(
  "a glob inside the repository",
  "src/**",
  (value) => !/(^!?|\/)\.\.(\/|$)|\\(?=\w|\*\*)/.test(value),
).transform((value) =>
  value
    .replace(/^(!?)(\.?\/)+/, "$1")
    .replace(/\/+$/, "")
    .replace(/^(!?)\.?$/, "$1**"),
);
const globs = listOf(glob, "a list of globs", "[src/**, test/**]");

const Agent = shorthand(
  "name",
  section(
    {
      name: oneOf(["claude", "codex", "gemini", "opencode"]).optional(),
      model: text("a model's name", "claude-sonnet-5-6").optional(),
      version: matching("an exact version", "2.1.358", (value) => /^\d+\.\d+\.\d+(-[\w.]+)?$/.test(value)).optional(),
      command: command.optional(),
    },
    "claude",
  ).check(
    rule(
      (agent) =>
        agent.command === undefined ? agent.name !== undefined : !(agent.name ?? agent.model ?? agent.version),
      "needs either a name or a command",
      "Write { name, model, version }, or { command } alone.",
    ),
  ),
).transform(({ command, name = "claude", ...rest }) => (command === undefined ? { name, ...rest } : { command }));

const Budget = section(
  {
    minutes: amount(1440).optional(),
    dollars: amount(10_000).optional(),
    turns: count(1, 1000).optional(),
    lines: count(1, 1_000_000).optional(),
    "daily-dollars": amount(100_000).optional(),
    "total-dollars": amount(10_000_000).optional(),
  },
  "{ minutes: 45, dollars: 10 }",
);
const BUDGET = { minutes: 45, dollars: 10, turns: 8, lines: 1000, "daily-dollars": 50 };
type Budget = typeof BUDGET & { "total-dollars"?: number };

const Verify = shorthand(
  "run",
  section({ run: command, repeat: count(1, 1000).default(1), timeout: duration("6h").default("15m") }, '"npm test"'),
);

const Pause = shorthand(
  "when",
  section(
    { failures: count(1, 1000).optional(), flagged: count(0, MOST_ITEMS).optional(), when: prose.optional() },
    "{ failures: 3 }",
  ).check(rule((pause) => Object.keys(pause).length > 0, "is empty", "Give it failures, flagged or when.")),
).transform((pause) => ({ ...pause, failures: pause.failures ?? 3, flagged: pause.flagged ?? 10 }));

const itemList = listOf(text("an item", "test/cart.test.js"), "a list of items", "[a.test.js, b.test.js]").refine(
  (items) => items.length <= MOST_ITEMS,
  problem(`has more than ${MOST_ITEMS} items`, "Split the goal."),
);
const itemSource = section({ from: command }, "{ from: ls test }");
// Chosen by shape, because a union would report the faults of both forms.
const Items = z.unknown().transform((value, context) => {
  const result = (typeof value === "object" && !Array.isArray(value) ? itemSource : itemList).safeParse(value);
  if (result.success) return result.data;
  for (const issue of result.error.issues) context.issues.push({ ...issue, input: value } as z.core.$ZodRawIssue);
  return z.NEVER;
});

const Goal = section(
  {
    issues: text("a label", "ready-for-agent").optional(),
    criteria: oneOf(["required", "optional"]).default("required"),
    task: prose.optional(),
    items: Items.optional(),
    batch: count(1, 1000).default(10),
    every: duration("3650d").optional(),
    verify: listOf(Verify, "a command that passes when the work is right", '"npm test"'),
    scope: globs.refine(
      (scope) => scope.some((pattern) => !pattern.startsWith("!")),
      problem("only excludes", 'Add what the agent may change, such as ["**", "!vendor"].'),
    ),
    stop: prose,
    pause: Pause,
    budget: Budget.optional(),
  },
  "{ issues, verify, scope, stop, pause }",
).check(
  rule((goal) => "issues" in goal || "task" in goal, "has no task", "Add issues: <label>, or task: <what to do>."),
  rule((goal) => !("issues" in goal && "task" in goal), "has both issues and task", "Keep one, or make two goals."),
  rule(
    (goal) => !("issues" in goal && ("items" in goal || "every" in goal)),
    "has items or every, which only a task goal takes",
    "Remove them, or replace issues with task.",
  ),
  rule(
    (goal) => "items" in goal || !usesItem(JSON.stringify(goal.verify) ?? ""),
    "mentions $ITEM in verify but has no items",
    "Add items, or remove $ITEM.",
  ),
);

const Goals = z
  .record(z.string(), Goal, expecting("a mapping of goals by name", "{ backlog: { issues: ready-for-agent, … } }"))
  .check(
    rule(
      (goals) => Object.keys(goals).length > 0,
      "is empty",
      "Add a goal with a task, verify, scope, stop and pause.",
    ),
    rule(
      (goals) => Object.keys(goals).every((name) => /^[a-z0-9][\w-]{0,49}$/i.test(name)),
      "has a name that cannot be part of a branch's name",
      "Name goals with at most 50 letters, digits, hyphens and underscores.",
    ),
  );

const Window = section(
  {
    hours: matching("a range of hours", '"00:00-07:00"', readHours).default("00:00-24:00"),
    days: listOf(matching("days of the week", "mon-fri", readDays), "days of the week", "mon-fri").default(["mon-sun"]),
    timezone: matching("an IANA time zone", "Europe/London", isTimezone).default("UTC"),
  },
  '{ hours: "00:00-07:00" }',
);

const host = matching("a host name with no scheme or path", "cdn.example.com", (value) =>
  /^(\*\.)?[a-z0-9]([a-z0-9._-]*[a-z0-9])?(:\d{1,5})?$/i.test(value),
);
const variable = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  z.string(expecting("a value", '"1"')),
);

const Sandbox = section(
  {
    engine: oneOf(["docker", "bubblewrap"]).optional(),
    image: matching("an image's name", "node:22", (value) => /^\w[\w./:@-]*$/.test(value)).optional(),
    env: z
      .record(z.string(), variable, expecting("a mapping of variables", "{ TZ: UTC }"))
      .check(
        rule(
          (env) => Object.keys(env).every((name) => /^[a-z_]\w*$/i.test(name)),
          "has a name that no variable can have",
          "Use letters, digits and underscores.",
        ),
      )
      .default({}),
    network: listOf(host, "a list of hosts", "[cdn.example.com]", 0).default([]),
    ports: listOf(count(1024, 65_535), "a list of ports", "[5432]", 0).default([]),
    reset: command.optional(),
  },
  "{ engine: docker }",
).check(
  rule(
    (sandbox) => !(sandbox.engine === "bubblewrap" && sandbox.image),
    "names an image, which bubblewrap cannot run",
    "Remove image, or use engine: docker.",
  ),
);

const Acceptance = z.preprocess(
  (value) => (value === true ? {} : value === false ? null : (value ?? "")),
  section(
    { agent: Agent.optional(), minutes: amount(1440).default(20), dollars: amount(10_000).default(5) },
    "{ minutes: 20 }, or false",
  )
    .nullable()
    .transform((acceptance) => acceptance ?? (false as const)),
);

const url = matching(
  "an http address",
  '"http://localhost:3000"',
  (value) => /^https?:/.test(value) && URL.canParse(value),
);

export const Contract = section(
  {
    agent: Agent.prefault("claude"),
    setup: command.optional(),
    "review-cap": count(1, 100).default(3),
    budget: Budget.optional(),
    window: Window.optional(),
    app: section(
      { start: command, url, timeout: duration("30m").default("2m") },
      '{ start: npm run dev, url: "http://localhost:3000" }',
    ).optional(),
    acceptance: Acceptance.prefault({}),
    sandbox: Sandbox.prefault({}),
    tests: globs.default(TESTS),
    docs: globs.default(DOCS),
    goals: Goals,
  },
  "the example in the README",
).transform((contract) => {
  const budget = { ...BUDGET, ...contract.budget } as Budget;
  const goals = Object.entries(contract.goals).map(
    ([name, goal]) => [name, { ...goal, budget: { ...budget, ...goal.budget } as Budget }] as const,
  );
  return { ...contract, budget, goals: Object.fromEntries(goals) };
});

export type Contract = z.output<typeof Contract>;
export type Goal = Contract["goals"][string];
export type Verify = Goal["verify"][number];

export function usesItem(command: string): boolean {
  return /\$\{?ITEM\b/.test(command);
}

export function goalNamed(contract: Contract, name: string): Goal | undefined {
  return Object.hasOwn(contract.goals, name) ? contract.goals[name] : undefined;
}
