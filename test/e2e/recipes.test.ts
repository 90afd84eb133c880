import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { example } from "../rig/docs.ts";
import { forEachItem, nights } from "../rig/goals.ts";
import { machineEnv, writeFiles } from "../rig/product.ts";
import { SAMPLE } from "../rig/sample.ts";
import { run } from "../rig/tools.ts";
import { folder, noSandbox } from "../rig/world.ts";

/** Follows the recipe as printed, merging each batch, until its goal is complete. Gives what each batch changed. */
async function follow(recipe: string, script: string, files: Record<string, string>) {
  const agent = { command: `cat > /tmp/prompt\n${forEachItem(script)}` };
  const made = await nights({ ...parse(example("docs/recipes.md", recipe)), agent }, files);
  const batches: { draft: boolean; files: string[] }[] = [];
  for (;;) {
    await made.night();
    const pull = made.github.pulls[batches.length];
    if (!pull) break;
    expect(pull.labels, pull.body).toEqual(["nightloop"]);
    batches.push({ draft: pull.draft, files: made.changed(pull) });
    made.github.merge(pull);
  }
  expect((await made.plan()).goals).toMatchObject([{ state: "complete" }]);
  return { ...made, batches };
}

const numbered = (count: number, text: string) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`src/part${at + 10}.js`, text]));

describe.skipIf(noSandbox)("the recipes, from first night to complete", () => {
  test("flaky tests", async () => {
    const flaky = SAMPLE["test/cart.test.js"]
      .replace("test(", "const price = Math.random() < 0.5 ? 2 : 1;\n\ntest(")
      .replace("price: 2", "price");
    const script = `case $item in
*cart*) sed -i 's/Math.random.*;/2;/' "$item";;
*) printf '{"status":"done","flagged":[{"item":"%s","reason":"It needs the real server."}]}' "$item" > "$NIGHTLOOP_REPORT";;
esac`;
    const { batches, github, status } = await follow("Flaky tests", script, {
      "test/cart.test.js": flaky,
      "test/login.test.js": flaky,
    });
    expect(batches).toMatchObject([{ draft: true, files: ["test/cart.test.js"] }]);
    expect(github.pulls[0].body).toMatch(/10 of 10/);
    expect(status()?.body).toMatch(/test\/login.test.js.*It needs the real server/);
  });

  test("a lint backlog", async () => {
    const manifest = JSON.stringify({ ...JSON.parse(SAMPLE["package.json"]), devDependencies: { eslint: "9.39.1" } });
    const cwd = folder();
    writeFiles(cwd, { "package.json": manifest });
    await run("npm", ["install", "--package-lock-only", "--no-audit"], { cwd, env: machineEnv() });
    const { batches } = await follow("A lint backlog", `sed -i 's/var /const /' "$item"`, {
      "package.json": manifest,
      "package-lock.json": readFileSync(join(cwd, "package-lock.json"), "utf8"),
      ".gitignore": "node_modules\n",
      "eslint.config.js": 'export default [{ rules: { "no-var": "warn" } }];\n',
      ...numbered(2, "export var size = 1;\n"),
    });
    expect(batches).toMatchObject([{ draft: false, files: ["src/part10.js", "src/part11.js"] }]);
  });

  test("a migration", async () => {
    const { batches } = await follow(
      "A migration",
      `sed -i 's/oldPrice(2)/formatPrice(200)/; s/oldPrice/formatPrice/' "$item"`,
      {
        "src/money.js":
          "export const formatPrice = (pence) => `£${pence / 100}`;\nexport const oldPrice = (pounds) => formatPrice(pounds * 100);\n",
        ...numbered(6, 'import { oldPrice } from "./money.js";\nexport const label = oldPrice(2);\n'),
      },
    );
    expect(batches.map(({ draft, files }) => [draft, files.length])).toEqual([
      [false, 5],
      [false, 1],
    ]);
  });
});
