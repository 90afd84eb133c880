import { execFileSync } from "node:child_process";
import { CLI } from "../rig/product.ts";
import { inFolder, inTurns, median, type Row, seconds, timed } from "./measure.ts";
import { type Size, sizedProject } from "./projects.ts";
import { sandcastle } from "./sandcastle.ts";

const ROUNDS = 5;

/** `try` against the fastest peer, turn about, as whole processes on Docker with dependencies already installed. */
function sideBySide(size: Size, most: number) {
  return inFolder(async (folder): Promise<Row[]> => {
    const peer = await sandcastle();
    const { root: cwd, cache, commit } = sizedProject(folder, size);
    async function ours() {
      // Neither side should pay for writing out what the other left in memory.
      execFileSync("sync");
      const result = await timed([process.execPath, CLI, "try", "backlog", "--json"], {
        cwd,
        env: { NIGHTLOOP_CACHE: cache },
      });
      if (!result.output.includes('"outcome": "ready"')) throw new Error(result.output);
      return result;
    }
    const cold = await ours();
    const { warm, theirs } = await inTurns(ROUNDS, {
      warm: ours,
      theirs() {
        execFileSync("sync");
        return timed(peer, { cwd });
      },
    });
    const moved = [];
    for (let round = 0; round < 3; round++) {
      commit({ "lib/0/0/file0.js": `export const moved = ${round};\n` });
      moved.push(await ours());
    }
    const afterMove = median(moved.map((each) => each.seconds));
    const reinstalled = moved.some(({ output }) => output.includes("Running setup"));
    return [
      { what: `\`try\`, ${size.name}: first, with \`npm ci\``, measured: seconds(cold.seconds) },
      {
        what: `\`try\`, ${size.name}: warm, against sandcastle`,
        measured: `${seconds(warm)} against ${seconds(theirs)}: ${(warm / theirs).toFixed(2)}`,
        target: `at most ${most}`,
        met: warm / theirs <= most,
      },
      {
        what: `\`try\`, ${size.name}: after the base moves by one file`,
        measured: `${seconds(afterMove)}: ${(afterMove / warm).toFixed(2)} of warm, ${reinstalled ? "reinstalled" : "no reinstall"}`,
        target: "at most 1.5, no reinstall",
        met: afterMove / warm <= 1.5 && !reinstalled,
      },
    ];
  });
}

export const small = () => sideBySide({ name: "50 tracked and 200 installed files", tracked: 50, installed: 200 }, 1);
export const large = () =>
  sideBySide({ name: "20,000 tracked and 50,000 installed files (500 MB)", tracked: 20_000, installed: 50_000 }, 0.25);
