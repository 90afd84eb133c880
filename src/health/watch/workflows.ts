import { parse } from "yaml";
import * as z from "zod";
import type { Schedule } from "./schedule.ts";

export type WorkflowFile = { path: string; text: string };
/** What the runner says of the watchdog itself. */
export type Self = { action: string | undefined; workflow: string | undefined };
export type LoopWorkflow = { path: string; schedules: Schedule[] };

// Other people's workflows are read too, so whatever has another shape is passed over.
const Step = z.object({
  uses: z.string().catch(""),
  with: z.object({ mode: z.string().catch("") }).catch({ mode: "" }),
});
type Step = z.infer<typeof Step>;
const Job = z.object({ uses: z.string().catch(""), steps: z.array(Step).catch([]) });
const Entry = z.object({ cron: z.coerce.string(), timezone: z.string().catch("UTC") });
const Workflow = z.object({
  on: z.object({ schedule: z.array(Entry) }).catch({ schedule: [] }),
  jobs: z.record(z.string(), Job),
});
type Workflow = z.infer<typeof Workflow>;

/** The workflows that run nightloop, with or without a schedule, and those that name it but cannot be read. */
export function findLoops(files: readonly WorkflowFile[], self: Self): { loops: LoopWorkflow[]; unreadable: string[] } {
  const workflows = new Map(files.map(({ path, text }) => [path, read(text)]));

  function stepsOf(path: string, seen = new Set<string>()): Step[] {
    if (seen.has(path)) return [];
    seen.add(path);
    return Object.values(workflows.get(path)?.jobs ?? {}).flatMap(({ uses, steps }) =>
      /^[.$]\//.test(uses) ? stepsOf(uses.slice(2), seen) : steps,
    );
  }

  // A composite action is often not told its own name, but the step that started this watch spells it out.
  const watching = stepsOf(self.workflow ?? "").filter((step) => modeOf(step) === "watch");
  const names = new Set([self.action?.toLowerCase() || undefined, ...watching.map(actionOf)]);
  const runsLoop = (step: Step): boolean =>
    (names.has(actionOf(step)) || actionOf(step).endsWith("/nightloop")) && /^(run)?$|\$\{\{/.test(modeOf(step));

  return {
    loops: [...workflows].flatMap(([path, workflow]) =>
      workflow && stepsOf(path).some(runsLoop) ? { path, schedules: workflow.on.schedule } : [],
    ),
    unreadable: files
      .filter(({ path, text }) => !workflows.get(path) && /nightloop/i.test(text))
      .map(({ path }) => path),
  };
}

function read(text: string): Workflow | undefined {
  try {
    return Workflow.parse(parse(text, { logLevel: "error" }));
  } catch {
    return undefined;
  }
}

function actionOf({ uses }: Step): string {
  return uses.replace(/@.*/, "").replace(/\/$/, "").toLowerCase();
}

function modeOf(step: Step): string {
  return step.with.mode.trim().toLowerCase();
}
