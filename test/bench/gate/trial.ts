import { gzipSync } from "node:zlib";
import { stringify } from "yaml";
import { makeProject, writeFiles } from "../../rig/product.ts";
import { has } from "../../rig/tools.ts";
import type { Case, Project } from "./case.ts";
import { plainCheckout, replaceFiles } from "./plain.ts";

/** The outcome is `fault` when nightloop reached none. */
export type Verdict = { outcome: string; reason?: string; text: string };

function contractFor({ project, goal, request }: Case, patch: string) {
  // Packed, because the command is one argument and the kernel limits its length.
  const packed = gzipSync(`${patch}\n`).toString("base64");
  const backlog = {
    ...(goal === "task" ? { task: request } : { issues: "ready-for-agent" }),
    verify: project.verify,
    scope: ["**"],
    stop: "What was asked for is done.",
    pause: { failures: 3 },
  };
  const contract = {
    agent: { command: `echo ${packed} | base64 -d | gunzip | git apply --whitespace=nowarn` },
    setup: project.setup,
    acceptance: false,
    // Some releases pass the default, and size is not the rule being measured.
    budget: { lines: 20_000 },
    sandbox: { engine: has("bwrap") ? "bubblewrap" : "docker" },
    goals: { backlog },
  };
  return stringify(contract, { lineWidth: 0 });
}

/** A place to try the cases of one project, one after another. */
export function openTrial(folder: string, project: Project) {
  const plain = plainCheckout(folder, project);
  const clone = makeProject(folder, {});

  async function judge(each: Case): Promise<Verdict> {
    replaceFiles(clone.root, each.base);
    clone.commit({});
    // Left uncommitted, so that the base holds no trace of the change.
    writeFiles(clone.root, {
      ".github/nightloop.yml": contractFor(each, plain.diff(each.base, each.head, "--binary")),
    });
    const issue = `# ${each.request}\n\n## Acceptance criteria\n\n- [ ] ${each.request}\n`;
    const { outcome, reason, text, stderr } = await clone.attempt(each.goal === "issues" ? issue : undefined);
    return outcome ? { outcome, reason: reason ?? undefined, text } : { outcome: "fault", text: stderr };
  }
  return { plain, judge };
}
