import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { example } from "../rig/docs.ts";
import { type Env, makeProject, ROOT, startProduct } from "../rig/product.ts";
import { SAMPLE } from "../rig/sample.ts";
import { has, run } from "../rig/tools.ts";
import { CONTRACT, folder } from "../rig/world.ts";

const LOOP = ".github/workflows/nightloop.yml";
const WATCHDOG = ".github/workflows/nightloop-watchdog.yml";
const FORM = ".github/ISSUE_TEMPLATE/agent-task.yml";
const fitsSchema = new Ajv({ allowUnionTypes: true }).compile(
  JSON.parse(readFileSync(join(ROOT, "dist/nightloop.schema.json"), "utf8")),
);

async function initialised(files: Record<string, string>, env: Env = {}) {
  const project = makeProject(folder(), files);
  const result = await project.nightloop(["init"], env);
  const read = (path: string) => readFileSync(join(project.root, path), "utf8");
  return { ...project, ...result, read, yaml: (path: string) => parse(read(path)) };
}

const node = (scripts: object, more = {}) => ({ "package.json": JSON.stringify({ scripts, ...more }), "src/a.js": "" });
const member = (name: string, scripts: object) => ({ [`packages/${name}/package.json`]: JSON.stringify({ scripts }) });
const JEST = { test: "jest" };
const PYTEST = { "src/shop/a.py": "", "tests/test_a.py": "def test_a(): pass\n" };

type Expected = { setup?: string; verify?: string | string[]; scope?: string[]; step?: RegExp; says?: RegExp };

const PROJECTS: [string, Record<string, string>, Expected][] = [
  [
    "npm",
    { ...SAMPLE, "package-lock.json": "{}", ".nvmrc": "v22.1.0\r\n", "dist/a.js": "", "assets/a.png": "" },
    { setup: "npm ci", verify: "npm test", scope: ["src/**", "test/**", "README.md"], step: /version: "22.1.0"/ },
  ],
  [
    "source at the root and odd names",
    { ...node(JEST, { engines: { node: "^20 || ^22" } }), "index.js": "", "vite.config.ts": "", "[a] b/c.js": "" },
    { setup: "npm install", scope: ["\\[a\\] b/**", "src/**", "*.js"], step: /"\^20 \|\| \^22"/ },
  ],
  [
    "pnpm",
    { ...node(JEST, { packageManager: "pnpm@9.1.0+sha512.abc" }), "pnpm-lock.yaml": "" },
    { setup: "pnpm install --frozen-lockfile", verify: "pnpm test", step: /action-setup.*\n.*"9.1.0"/ },
  ],
  ["Yarn 1", { ...node(JEST), "yarn.lock": "" }, { setup: "yarn install --frozen-lockfile", verify: "yarn test" }],
  [
    "Yarn 4",
    { ...node(JEST, { packageManager: "yarn@4.9.0" }), "yarn.lock": "" },
    { setup: "yarn install --immutable", step: /corepack enable/ },
  ],
  ["a watching script", node({ test: "jest --watchAll --coverage" }), { verify: "npx --no -- jest --coverage" }],
  ["Angular", node({ test: "ng test" }), { verify: "npx --no -- ng test --watch=false", says: /never end/ }],
  ["a flag that does not watch", node({ test: "jest -w 2 --watchAll=false" }), { verify: "npm test" }],
  [
    "a script that starts a watching one",
    node({ test: "npm run unit", unit: "mocha -w", "test:ci": "mocha" }),
    { verify: "npm run test:ci" },
  ],
  ["nothing but a watcher", node({ test: "nodemon --exec mocha" }), { says: /No command that runs tests/ }],
  [
    "a workspace with a watching member",
    {
      ...node({ test: "npm test --workspaces" }, { workspaces: ["./packages/*"] }),
      ...member("a", JEST),
      ...member("b", { test: "node --test --watch" }),
      ...member("c", {}),
    },
    { verify: ["cd packages/a && npm test", "cd packages/b && node --test"] },
  ],
  [
    "uv",
    { ...PYTEST, "uv.lock": "", "pyproject.toml": '[project.optional-dependencies]\ntest = ["pytest"]\n' },
    { setup: "uv sync --locked --extra=test", verify: "uv run --no-sync python -m pytest", step: /setup-uv/ },
  ],
  [
    "pip",
    { ...PYTEST, "requirements.txt": "flask\n", "pyproject.toml": '[project]\nrequires-python = ">=3.10,<3.12"\n' },
    {
      setup: "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt -e . pytest",
      verify: ".venv/bin/python -m pytest",
      step: /python-version: "3.10"/,
    },
  ],
  [
    "a Go workspace, with a package.json for its formatter",
    { "go.work": "go 1.24\ntoolchain go1.24.2\nuse (\n\t./api\n)\n", "api/go.mod": "", "api/a.go": "", ...node({}) },
    { verify: "go test ./api/...", scope: ["api/**"], step: /go-version: "1.24.2"/ },
  ],
  [
    "a Cargo workspace",
    {
      "Cargo.toml": "[workspace]\n",
      "Cargo.lock": "",
      "crates/a/src/lib.rs": "",
      "rust-toolchain.toml": '[toolchain]\nchannel = "1.85"\ncomponents = ["clippy"]\n',
    },
    { setup: "cargo fetch --locked", verify: "cargo test --workspace", step: /install 1.85 .*--component clippy/ },
  ],
  [
    "projects in folders",
    { "web/package.json": node(JEST)["package.json"], "web/a.js": "", "api/Cargo.toml": "", "api/src/main.rs": "" },
    {
      setup: "cd api && cargo fetch && cd .. && cd web && npm install && cd ..",
      verify: ["cd api && cargo test", "cd web && npm test"],
    },
  ],
  ["a Makefile", { Makefile: "test:\n\ttrue\n", "src/a.c": "" }, { verify: "make test", says: /No npm, pnpm/ }],
  ["nothing known", { "README.md": "" }, { scope: ["**"], says: /set verify.*allows everything/s }],
];

describe("init", () => {
  test.each(PROJECTS)("fits %s", async (_, files, { step = /./, says = /./, ...expected }) => {
    const { code, stdout, root, read, yaml, nightloop } = await initialised(files);
    expect(code).toBe(0);
    const contract = yaml(CONTRACT);
    expect({ ...contract, ...contract.goals.backlog }).toMatchObject(expected);
    expect(read(LOOP)).toMatch(step);
    expect(stdout).toMatch(says);
    expect(await nightloop(["validate"])).toMatchObject({ code: 0, stderr: "" });
    expect(fitsSchema(contract)).toBe(true);
    if (has("actionlint")) await run("actionlint", [LOOP, WATCHDOG], { cwd: root });
  });

  test("writes the README's workflow, a watchdog, and the steps left to a person", async () => {
    const { stdout, read, yaml } = await initialised({ "README.md": "" }, { TZ: "Europe/London" });
    expect(yaml(LOOP)).toEqual(parse(example("README.md", LOOP)));
    const { permissions, steps } = yaml(WATCHDOG).jobs.watch;
    expect(permissions).toEqual({ contents: "read", issues: "write" });
    expect(steps).toEqual([{ uses: yaml(LOOP).jobs.night.steps[0].uses, with: { mode: "watch" } }]);
    expect(read(CONTRACT)).toMatch(/^# yaml-language-server: \$schema=https:.*\/dist\/nightloop.schema.json\n/);
    expect(stdout).toMatch(/gh secret set ANTHROPIC_API_KEY.*create and approve pull requests/s);
  });

  test.each([
    [["- One\r\n- Two", "- Three", "#12, #15"], { criteria: ["One", "Two"], blockedBy: [12, 15] }],
    [["The total is right."], { criteria: ["The total is right."], blockedBy: [] }],
  ])("writes a form that applies no label and whose issues are read (%#)", async (answers, expected) => {
    const { root, yaml, nightloop } = await initialised(SAMPLE);
    const form = yaml(FORM);
    expect(form).not.toHaveProperty("labels");
    const sections = form.body.map(
      ({ attributes }, at) => `### ${attributes.label}\n\n${["It is wrong.", ...answers][at] ?? "_No response_"}`,
    );
    writeFileSync(join(root, "issue.md"), sections.join("\n\n"));
    expect(JSON.parse((await nightloop(["validate", "--issue", "issue.md", "--json"])).stdout)).toEqual(expected);
  });

  test("overwrites nothing, under either extension", async () => {
    const own = { ".github/nightloop.yaml": "mine", [LOOP]: "mine" };
    const { stdout, root, read, git, commit, nightloop } = await initialised({ ...SAMPLE, ...own });
    expect([...Object.keys(own).map(read), existsSync(join(root, CONTRACT))]).toEqual(["mine", "mine", false]);
    expect(stdout).toContain("Kept .github/nightloop.yaml");
    commit({ [FORM]: "edited" });
    expect(await nightloop(["init"])).toMatchObject({ code: 0, stdout: expect.not.stringContaining("Wrote") });
    expect(git("status", "--porcelain")).toBe("");
  });

  test("writes at the root from a folder below it", async () => {
    const { root } = makeProject(folder(), SAMPLE);
    await startProduct(["init"], { cwd: join(root, "src") }).finished;
    expect(existsSync(join(root, CONTRACT))).toBe(true);
  });

  test("writes nothing when a manifest is broken, or outside a repository", async () => {
    const { code, stderr, git } = await initialised({ "package.json": "{ oops" });
    expect([code, git("status", "--porcelain")]).toEqual([2, ""]);
    expect(stderr).toContain("package.json cannot be read");
    expect((await startProduct(["init"], { cwd: folder() }).finished).code).toBe(2);
  });
});
