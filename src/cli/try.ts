import { type Goal, goalNamed } from "../contract/schema.ts";
import { findCheckout } from "../git/checkout.ts";
import { tryGoal } from "../run/try.ts";
import { withoutWorkflowCommands } from "../run/workflow-commands.ts";
import { BadInput } from "../task/fault.ts";
import { briefOfIssue } from "../task/issue/brief.ts";
import { visibleText } from "../task/issue/visible.ts";
import type { Brief } from "../task/record.ts";
import { clip } from "../task/words.ts";
import { localHost, note, print, printJson } from "./local.ts";
import { contractOnDisk, readText } from "./on-disk.ts";
import { scopeWarnings } from "./validate.ts";

export async function tryCommand(name: string, options: { json?: true; issue?: string }): Promise<number> {
  const host = localHost(note);
  const checkout = await findCheckout(process.cwd(), process.env);
  const { contract, path } = await contractOnDisk(checkout.root);
  const goal = goalNamed(contract, name);
  if (!goal)
    throw new BadInput(`${path} has no goal named ${name}.`, {
      remedy: `Its goals are ${Object.keys(contract.goals).join(", ")}.`,
    });
  for (const warning of await scopeWarnings(checkout.root, path, { [name]: goal })) note(warning);
  const issue = await briefOf(name, goal, options.issue);
  const { text, textPath, page, ...tried } = await withoutWorkflowCommands(
    process.env,
    () => tryGoal(host, { checkout, contract, name, goal, issue }),
    process.stderr,
  );
  if (options.json) printJson(tried);
  else await withoutWorkflowCommands(process.env, async () => print(text));
  note(`Branch: ${tried.branch}\nPull request text: ${textPath}\nEvidence, as a page: ${page}`);
  return tried.outcome === "parked" ? 1 : 0;
}

async function briefOf(name: string, goal: Goal, file: string | undefined): Promise<Brief | undefined> {
  if (goal.task !== undefined) {
    if (file !== undefined)
      throw new BadInput(`The goal ${name} has a task of its own, so it takes no issue.`, {
        remedy: "Leave out --issue.",
      });
    return undefined;
  }
  if (file === undefined)
    throw new BadInput(`The goal ${name} works on issues, and none was given.`, {
      remedy: "Write one in a Markdown file and pass --issue FILE.",
    });
  const body = await readText(file);
  const firstLine = visibleText(body)
    .trim()
    .split("\n")[0]
    ?.replace(/^#+\s*/, "");
  if (!firstLine)
    throw new BadInput(`${file} is empty.`, { remedy: "Describe the task in it, with its acceptance criteria." });
  return briefOfIssue({ title: clip(firstLine, 100), body, comments: [] }, goal);
}
