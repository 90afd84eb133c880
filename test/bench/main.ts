// `npm run bench` runs every section, and `npm run bench -- idle gate` only those.

import { cpus, totalmem } from "node:os";
import setup from "../rig/global-setup.ts";
import { acceptance } from "./acceptance.ts";
import { commands } from "./commands.ts";
import { gate } from "./gate/index.ts";
import { idle } from "./idle.ts";
import type { Section } from "./measure.ts";
import { plan } from "./plan.ts";
import { proxy } from "./proxy.ts";
import { simulation } from "./simulation.ts";
import { large, small } from "./try.ts";

const SECTIONS: Record<string, Section> = { idle, small, large, plan, commands, proxy, acceptance, gate, simulation };

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
const unknown = wanted.filter((name) => !(name in SECTIONS));
if (unknown.length > 0) throw new Error(`No section named ${unknown}. There are ${Object.keys(SECTIONS).join(", ")}.`);

const stop = await setup();
try {
  console.log(
    `Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`,
  );
  for (const name of wanted) {
    const rows = await SECTIONS[name]();
    console.log(`\n## ${name}\n\n| What | Measured | Target | |\n| --- | --- | --- | --- |`);
    for (const { what, measured, target = "", met } of rows)
      console.log(`| ${what} | ${measured} | ${target} | ${met === undefined ? "" : met ? "met" : "MISSED"} |`);
  }
} finally {
  await stop();
}
