import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { machineEnv, makeProject } from "../rig/product.ts";
import { CRITERIA, report } from "../rig/sample.ts";
import { has } from "../rig/tools.ts";
import { CONTRACT, contractWith, folder, scriptedModel } from "../rig/world.ts";

const TEST = `cat > test/yes.js <<'END'
var test = require('tape');
var parse = require('../');

test('a boolean can be set to "no"', function (t) {
	t.equal(parse(['--color=no'], { boolean: 'color' }).color, false);
	t.end();
});
END`;

describe.skipIf(!has("docker"))("a published library, with its own tests and a real npm install", () => {
  test("minimist gets a draft and a parked branch from each real agent", { timeout: 600_000 }, async () => {
    const place = folder();
    const unpack = "npm pack --silent minimist@1.2.8 && tar xzf minimist-1.2.8.tgz";
    execFileSync("sh", ["-c", unpack], { cwd: place, env: machineEnv() });
    cpSync(join(place, "package"), join(place, "project"), { recursive: true });
    const { attempt, commit, git } = makeProject(place, {});
    const model = await scriptedModel(({ prompt, step }) => {
      if (step > 0 || prompt.includes("NIGHTLOOP_CHECKS")) return { say: "Finished." };
      const fix = `sed -i "s/value = value !== 'false';/value = value !== 'false' \\&\\& value !== 'no';/" index.js\n${TEST}`;
      return {
        run: `${prompt.includes("Accept no") ? fix : "sed -i 's/return argv;/return {};/' index.js"}\nnpm run -s tests-only | tail -20\n${report({})}`,
      };
    });

    for (const agent of ["claude", "codex"]) {
      const goal = { verify: "npm run tests-only", scope: ["index.js", "test"] };
      commit({ [CONTRACT]: contractWith({ agent, setup: "npm install", goal, sandbox: { engine: "docker" } }) });
      const good = await attempt(`# Accept no\n\n${CRITERIA}`, model.env);
      expect(good.outcome, good.stderr).toBe("draft");
      expect(git("diff", "--name-only", "HEAD", good.branch)).toBe("index.js\ntest/yes.js");
      expect(await attempt(`# Tidy up\n\n${CRITERIA}`, model.env)).toMatchObject({ code: 1, reason: "verify-failed" });
    }
  });
});
