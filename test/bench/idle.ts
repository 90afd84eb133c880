import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startGitHub } from "../rig/github/index.ts";
import { CLI, type Env, ROOT, writeFiles } from "../rig/product.ts";
import { CRITERIA, contractText, LABEL, SAMPLE } from "../rig/sample.ts";
import { inFolder, inTurns, peakMemory, type Row, seconds, timed } from "./measure.ts";

/** The time that an idle run spends in git, from the stamps that a wrapper leaves around each call. */
async function gitTime(folder: string, env: Env) {
  const stamps = join(folder, "stamps");
  const real = execFileSync("which", ["git"], { encoding: "utf8" }).trim();
  writeFiles(folder, {
    stamps: "",
    "timing/git": `#!/bin/bash\nbegan=$EPOCHREALTIME; ${real} "$@"; code=$?\necho $began $EPOCHREALTIME >> ${stamps}; exit $code\n`,
  });
  chmodSync(join(folder, "timing/git"), 0o755);
  await timed([process.execPath, CLI, "run"], { env: { ...env, PATH: `${folder}/timing:${env.PATH}` } });
  const calls = readFileSync(stamps, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(" ").map(Number));
  return { seconds: calls.reduce((sum, [began, ended]) => sum + ended - began, 0) };
}

/** Twenty labelled issues, none of them eligible. */
export const idle = () =>
  inFolder(async (folder): Promise<Row[]> => {
    const github = await startGitHub({ files: { ...SAMPLE, ".github/nightloop.yml": contractText() } });
    for (let n = 0; n < 20; n++) github.addIssue({ body: CRITERIA, labels: [LABEL], assignees: ["maintainer"] });
    // Anything that would start a container or install an agent leaves a mark.
    const tripwires = ["docker", "bwrap", "npm"].map((name) => `bin/${name}`);
    writeFiles(folder, {
      summary: "",
      ...Object.fromEntries(tripwires.map((path) => [path, `#!/bin/sh\ntouch ${folder}/tripped\n`])),
    });
    for (const path of tripwires) chmodSync(join(folder, path), 0o755);
    const env = {
      ...github.env,
      NIGHTLOOP_CACHE: folder,
      GITHUB_STEP_SUMMARY: join(folder, "summary"),
      PATH: `${folder}/bin:${process.env.PATH}`,
    };
    try {
      const action = ["bash", join(ROOT, "dist/start.sh")];
      await timed(action, { env });
      const first = github.requests.splice(0).length;
      await timed(action, { env });
      const later = github.requests.splice(0).length;
      const { bare, git, ...times } = await inTurns(21, {
        action: () => timed(action, { env }),
        CLI: () => timed([process.execPath, CLI, "run"], { env }),
        bare: () => timed([process.execPath, "-e", "0"]),
        git: () => gitTime(folder, env),
      });
      const memory = await peakMemory([join(ROOT, "dist/action.js")], { env });
      const tripped = existsSync(join(folder, "tripped"));
      return [
        ...Object.entries(times).map(([how, time]) => ({
          what: `Idle run through the ${how}`,
          measured: seconds(time),
          target: "under 0.5 s",
          met: time < 0.5,
        })),
        {
          what: "Idle run against `node -e 0` and git",
          measured: `${seconds(times.CLI)}, with node ${bare.toFixed(3)} s and git ${seconds(git)}`,
          target: `at most 3 × node + git = ${seconds(3 * bare + git)}`,
          met: times.CLI <= 3 * bare + git,
        },
        {
          what: "API requests: first run, later runs",
          measured: `${first}, ${later}`,
          target: "at most 3",
          met: Math.max(first, later) <= 3,
        },
        { what: "Containers and installs", measured: tripped ? "some" : "none", target: "none", met: !tripped },
        { what: "Peak memory", measured: `${memory} MB`, target: "under 150 MB", met: memory < 150 },
      ];
    } finally {
      await github.close();
    }
  });
