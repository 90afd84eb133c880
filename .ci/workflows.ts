// actionlint on our own workflows and on every workflow in the docs, and shellcheck on our scripts.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { yamlBlocks } from "../test/rig/docs.ts";
import { need } from "../test/rig/tools.ts";

for (const tool of ["actionlint", "shellcheck"] as const) {
  const found = await need(tool);
  if ("missing" in found) throw new Error(found.missing);
}
const pages = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith(".md"),
);
const examples = pages.flatMap(yamlBlocks).filter((block) => /^jobs:/m.test(block));
execFileSync("actionlint", { stdio: "inherit" });
for (const input of examples) execFileSync("actionlint", ["-"], { input, stdio: ["pipe", "inherit", "inherit"] });
execFileSync("shellcheck", [".ci/run", "src/start.sh"], { stdio: "inherit" });
console.log(`actionlint passed on .github/workflows and ${examples.length} examples.`);
