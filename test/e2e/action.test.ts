import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { describeAgent } from "../../src/agents/describe.ts";
import { installAgent } from "../../src/agents/install.ts";
import { runWorkflow, type WorkflowRun } from "../rig/act.ts";
import { example } from "../rig/docs.ts";
import { DUMMY_KEY, machineEnv, ROOT, writeFiles } from "../rig/product.ts";
import { BREAK, CRITERIA, FIX, report } from "../rig/sample.ts";
import { CACHE, has } from "../rig/tools.ts";
import { folder, scriptedModel, world } from "../rig/world.ts";

const workflow = example("README.md", ".github/workflows/nightloop.yml");
const docker = { sandbox: { engine: "docker" } };

function act({ github, cache }: Awaited<ReturnType<typeof world>>, more: Partial<WorkflowRun> = {}) {
  const env = { NIGHTLOOP_CACHE: cache, DOCKER_HOST: process.env.DOCKER_HOST, ...more.env };
  return runWorkflow({ workflow, github, actionPath: ROOT, ...more, env });
}

describe.skipIf(!has("act") || !has("docker") || !has("bwrap"))("the README's workflow, run by act", () => {
  test.each([
    ["claude", "CLAUDE.md"],
    ["codex", "AGENTS.md"],
  ] as const)(
    "takes one issue to a draft PR and another to a parked PR with the real %s",
    async (name, instructions) => {
      // act's network holds only our servers.
      await installAgent(describeAgent({ name }), { cache: CACHE, env: machineEnv(), log: () => {} });
      const night = await world({ ...docker, agent: name }, { [instructions]: "Prices are in PENCE.\n" });
      const model = await scriptedModel(({ prompt, step }) => {
        if (step > 0 || prompt.includes("NIGHTLOOP_CHECKS"))
          return { say: "Finished.\n::error::forged\n##[warning]forged" };
        return {
          run: prompt.includes("Good issue") ? `${FIX}\n${report({ summary: "Quantities count now." })}` : BREAK,
        };
      });
      night.issue("", { title: "Good issue", body: CRITERIA });
      night.issue("", { title: "Bad issue", body: CRITERIA });

      const { code, output, summary, artifacts } = await act(night, {
        secrets: { ANTHROPIC_API_KEY: DUMMY_KEY },
        env: { NIGHTLOOP_BASE_URL: model.url },
        reach: [model.url],
      });
      expect(code, output).toBe(0);
      expect(night.github.pulls).toMatchObject([
        { draft: true, labels: ["nightloop"], body: expect.stringContaining("Quantities count now.") },
        {
          draft: true,
          labels: ["nightloop", "nightloop:parked", "parked:verify-failed"],
          body: expect.stringMatching(/\$0\.0\d · \[full log\]/),
        },
      ]);
      expect(model.requests[0].prompt).toContain("Prices are in PENCE.");
      expect(output).toMatch(/stop-commands.*\| .*sed -i.*\| .*forged/s);
      expect(output).not.toMatch(/❗.*forged|🚧.*forged/);
      expect(summary).toMatch(/nightloop: worked.*Good issue.*Draft.*Bad issue.*Parked/s);
      const logs = Object.entries(Object.values(artifacts)[0]).filter(([path]) => /^issue.*attempt.log$/.test(path));
      expect(logs.map(([, text]) => /^not ok 1|\] not ok 1/m.test(text) && text.includes("Parked")).sort()).toEqual([
        false,
        true,
      ]);
    },
  );

  test("a fault turns the job red, pings fail and still uploads the log", async () => {
    const pings: string[] = [];
    const monitor = createServer((request, response) => {
      pings.push(request.url?.split("?")[0] ?? "");
      response.end("OK");
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void monitor.close());
    await once(monitor, "listening");
    const url = `http://127.0.0.1:${(monitor.address() as AddressInfo).port}/check`;
    const night = await world({ ...docker, setup: "echo INSTALL BROKE; exit 1" });
    night.issue(FIX);
    const { code, summary, artifacts } = await act(night, { secrets: { HEARTBEAT_URL: url }, reach: [url] });
    expect([code, pings]).toEqual([1, ["/check/start", "/check/fail"]]);
    expect(summary).toMatch(/nightloop: fault.*setup failed/s);
    expect(JSON.stringify(artifacts)).toContain("INSTALL BROKE");
  });

  test("an idle run installs nothing, and works with an old Node first on PATH", async () => {
    const night = await world({ ...docker, agent: { name: "claude", version: "0.0.1" } });
    const model = await scriptedModel(() => ({ say: "" }));
    const bin = folder();
    writeFiles(bin, { node: '#!/bin/sh\n[ "$1" = --version ] && echo v16.20.2 || exit 9\n' });
    chmodSync(join(bin, "node"), 0o755);
    const withOldNode = workflow.replace("    steps:\n", `    steps:\n      - run: echo ${bin} >> "$GITHUB_PATH"\n`);
    const { code, output, summary, artifacts } = await act(night, {
      workflow: withOldNode,
      secrets: { ANTHROPIC_API_KEY: DUMMY_KEY },
      env: { NIGHTLOOP_BASE_URL: model.url },
      reach: [model.url],
    });
    expect([code, artifacts], output).toEqual([0, {}]);
    expect(summary).toMatch(/nightloop: idle.*Nothing is eligible/s);
  });
});
