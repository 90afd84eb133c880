import { EventEmitter, once } from "node:events";
import { describe, expect, test } from "vitest";
import { runWorkflow } from "../rig/act.ts";
import { example } from "../rig/docs.ts";
import { nights } from "../rig/goals.ts";
import { ROOT } from "../rig/product.ts";
import { FIX } from "../rig/sample.ts";
import { has } from "../rig/tools.ts";

const workflow = example("docs/recipes.md", ".github/workflows/nightloop.yml, with workers");
const INSTALLING = /^Install your toolchains here$/gm;

async function crew() {
  const made = await nights({ "review-cap": 2, sandbox: { engine: "docker" } });
  const env = { NIGHTLOOP_CACHE: made.cache, DOCKER_HOST: process.env.DOCKER_HOST };
  return { ...made, act: () => runWorkflow({ workflow, github: made.github, actionPath: ROOT, env }) };
}

describe.skipIf(!has("act") || !has("docker") || !has("bwrap"))("the workers workflow, run by act", () => {
  test("starts a worker for each free slot, and one to record an idle night", async () => {
    const { github, issue, act, ledger } = await crew();
    for (const title of ["First", "Second", "Third"]) issue(FIX, { title });
    // Neither branch lands until both are on their way, which takes two workers at once.
    const meeting = new EventEmitter();
    const pushes = github.intercept(
      /^push .*refs\/heads\/nightloop\/issue/,
      { before: () => (pushes.hits.length < 2 ? once(meeting, "met") : meeting.emit("met")) },
      { times: 2 },
    );
    const busy = await act();
    expect([busy.code, busy.output.match(INSTALLING)?.length], busy.output).toEqual([0, 2]);
    expect(github.pulls.map(({ title }) => title).sort()).toEqual(["First", "Second"]);
    expect(github.issues.filter(({ labels }) => labels.includes("nightloop:status"))).toHaveLength(1);

    const idle = await act();
    expect([idle.code, idle.output.match(INSTALLING)], idle.output).toEqual([0, null]);
    expect(ledger().runs.map(({ result }) => result)).toEqual(["worked", "worked", "cap-reached"]);
  });

  test("still raises the alarm when the plan job fails", async () => {
    const { act, amend, status } = await crew();
    amend({ "review-cap": 0 });
    const { code, output } = await act();
    expect(code).toBe(1);
    expect(status()?.body, output).toMatch(/The loop is broken.*review-cap/s);
  });
});
