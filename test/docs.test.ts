import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { describeAgent } from "../src/agents/describe.ts";
import { parseContract } from "../src/contract/parse.ts";
import { Reason } from "../src/task/task.ts";
import { yamlBlocks } from "./rig/docs.ts";
import { ROOT } from "./rig/product.ts";
import { contractText } from "./rig/sample.ts";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const configuration = read("docs/configuration.md");
const action = parse(read("action.yml"));

test.each(PAGES)("every YAML example in %s is a contract, or a workflow that uses real inputs", (page) => {
  const unknownInputs = yamlBlocks(page).flatMap((block) => {
    const example = parse(block);
    const isWorkflow = Array.isArray(example) || "jobs" in example;
    // A fragment is a list of steps, or some of a contract's top-level keys.
    if (!isWorkflow) parseContract("goals" in example ? block : contractText(example), page);
    const jobs = Array.isArray(example) ? [{ steps: example }] : Object.values(example.jobs ?? {});
    const steps = (jobs as { steps: { uses?: string; with?: object }[] }[]).flatMap((job) => job.steps);
    return steps
      .filter((step) => step.uses?.includes("/nightloop@"))
      .flatMap((step) => Object.keys(step.with ?? {}).filter((input) => !(input in action.inputs)));
  });
  expect(unknownInputs).toEqual([]);
});

test.each(PAGES)("every link in %s leads somewhere", (page) => {
  const links = [
    ...read(page)
      .replace(/^(`{3,}).*?^\1$/gms, "")
      .matchAll(/\]\((?!https?:|#)([^)#]+)/g),
  ].map((match) => match[1]);
  expect(links.filter((link) => !existsSync(join(ROOT, dirname(page), link)))).toEqual([]);
});

test("every key of the contract, and every input and output, is documented", () => {
  const names = new Set([...Object.keys(action.inputs), ...Object.keys(action.outputs)]);
  JSON.parse(read("dist/nightloop.schema.json"), (key, value) => {
    if (key === "properties") for (const name of Object.keys(value)) names.add(name);
    return value;
  });
  expect(names).toContain("daily-dollars");
  const inCode = configuration
    .replace(/^```.*?^```$/gms, "")
    .match(/`[^`]+`/g)
    ?.join(" ")
    .split(/[^\w-]+/);
  expect([...names].filter((name) => !inCode?.includes(name))).toEqual([]);
});

test.each(["claude", "codex", "gemini", "opencode"] as const)(
  "the pinned version and model of %s are documented",
  (name) => {
    const agent = describeAgent({ name });
    const row = configuration.split("\n").find((line) => line.startsWith(`| \`${name}\``));
    expect(row).toContain(agent.model);
    expect(agent.title).toContain(row?.split("|")[2].trim());
  },
);

test("every reason to park is documented", () => {
  expect(Reason.options.filter((reason) => !read("docs/judging.md").includes(`\`${reason}\``))).toEqual([]);
});
