import { lstatSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CONTRACT_PATHS } from "../../contract/schema.ts";
import { findCheckout } from "../../git/checkout.ts";
import { Fault, messageOf } from "../../task/fault.ts";
import { print } from "../local.ts";
import { contractText, GOAL, LABEL } from "./contract.ts";
import { Folder } from "./folder.ts";
import { ISSUE_FORM } from "./issue-form.ts";
import { survey } from "./survey.ts";
import { trackedFiles } from "./tracked.ts";
import { KEY_SECRET, loopWorkflow, watchdogWorkflow } from "./workflows.ts";

const STEPS = `To rehearse on this machine: nightloop try ${GOAL} --issue FILE.md

What only you can do:
  1. Add the model's key as a secret: gh secret set ${KEY_SECRET}
  2. In Settings > Actions > General, tick "Allow GitHub Actions to create and approve pull requests".
  3. Commit these files to the default branch.
  4. Create the label, and put it on an issue that has acceptance criteria: gh label create ${LABEL}
  5. To hear if Actions itself stops, add a monitor's ping address: gh secret set HEARTBEAT_URL
  6. Wait for the night, or start a run now: gh workflow run nightloop`;

export async function init(): Promise<number> {
  const { root } = await findCheckout(process.cwd(), process.env);
  const found = survey(new Folder(root, (await trackedFiles(root)) ?? []));
  const timezone = localTimezone();
  if (found.kinds.length > 0) print(`Found ${found.kinds.join(", ")}.`);
  await create(root, ".github/workflows/nightloop.yml", loopWorkflow(found.steps, timezone));
  await create(root, ".github/workflows/nightloop-watchdog.yml", watchdogWorkflow(timezone));
  await create(root, ".github/ISSUE_TEMPLATE/agent-task.yml", ISSUE_FORM);
  if (await create(root, CONTRACT_PATHS[0], contractText(found))) {
    if (found.setup.length > 0) print(`  setup:  ${found.setup.join(" && ")}`);
    for (const command of found.verify) print(`  verify: ${command}`);
    print(`  scope:  ${found.scope.join(", ")}`);
    if (found.doubts.length > 0) print(["\nTo check by hand:", ...found.doubts].join("\n  - "));
  }
  print(`\n${STEPS}`);
  return 0;
}

/** With TZ unset or unusual, Node gives no name, or one that GitHub does not know. */
function localTimezone(): string {
  const { timeZone = "" } = new Intl.DateTimeFormat().resolvedOptions();
  return Intl.supportedValuesOf("timeZone").includes(timeZone) ? timeZone : "Etc/UTC";
}

/** Writes the file unless it is there, under either of YAML's extensions. */
async function create(root: string, path: string, text: string): Promise<boolean> {
  try {
    const spellings = [path, path.replace(/yml$/, "yaml")];
    const existing = spellings.find((each) => lstatSync(join(root, each), { throwIfNoEntry: false }));
    if (existing) {
      print(`Kept ${existing}, which was already there`);
      return false;
    }
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text, { flag: "wx" });
    print(`Wrote ${path}`);
    return true;
  } catch (cause) {
    throw new Fault(`${path} cannot be written: ${messageOf(cause)}`, {
      remedy: "Make its folder writable, then run `nightloop init` again.",
      cause,
    });
  }
}
