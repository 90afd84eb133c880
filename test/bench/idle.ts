import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { startGitHub } from "../rig/github/index.ts";
import { CLI, ROOT, writeFiles } from "../rig/product.ts";
import { CRITERIA, contractText, LABEL, SAMPLE } from "../rig/sample.ts";
import { inFolder, peakMemory, type Row, repeated, seconds, timed } from "./measure.ts";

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
      const times = {
        action: await repeated(11, () => timed(action, { env })),
        CLI: await repeated(11, () => timed([process.execPath, CLI, "run"], { env })),
      };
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
