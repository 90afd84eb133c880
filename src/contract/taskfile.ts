import { parse } from "yaml";
import * as z from "zod";

const Call = z.object({ task: z.string() });
const Step = z.union([Call, z.string(), z.object({ cmd: z.string().default("") }).transform(({ cmd }) => cmd)]);
const Full = z.object({
  dir: z.string().optional(),
  deps: z.array(z.union([Call, z.string().transform((task) => ({ task }))])).optional(),
  cmd: Step.optional(),
  cmds: z.array(Step).optional(),
});
const Task = z.preprocess(
  (task) => (typeof task === "string" || Array.isArray(task) ? { cmds: [task].flat() } : task),
  Full,
);

/** The commands of a Taskfile's named tasks, or else its default. A task that they need is a `task` command. */
export function taskfileCommands(source: string, named: readonly string[]): string {
  const tasks = tasksIn(source);
  return (named.length > 0 ? named : ["default"])
    .flatMap((name) => {
      const { dir = ".", deps = [], cmd = "", cmds = [] } = Task.safeParse(tasks[name]).data ?? {};
      return [...deps, cmd, ...cmds].map((step) =>
        typeof step === "string" ? `(\ncd ${dir}\n${step}\n)` : `task ${step.task}`,
      );
    })
    .join("\n");
}

/** A file that Task cannot read either runs nothing, and fails in `verify`. */
function tasksIn(source: string): Record<string, unknown> {
  try {
    return { ...parse(source, { logLevel: "error", merge: true }).tasks };
  } catch {
    return {};
  }
}
