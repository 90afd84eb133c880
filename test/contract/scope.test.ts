import { expect, test } from "vitest";
import { scopeRule } from "../../src/contract/scope.ts";
import { executedFiles } from "../../src/contract/scripts.ts";

const allows = (patterns: string[], path: string) =>
  scopeRule({ patterns, scripts: ["scripts/check.sh"] })(path) === undefined;

test.each([
  [["src"], "src/a/b.js", true],
  [["src"], "srcs/a.js", false],
  [["src/**"], "src/.hidden", true],
  [["packages/*/src"], "packages/a/src/x.ts", true],
  [["src"], "src/app/commands/setup.py", true],
  [["docs"], "docs/agents.md", true],
  [["**"], "setup.py", false],
  [["**"], "unittest.py", false],
  [["src/*"], "src/a/b.js", false],
  [["src/**", "!src/gen"], "src/gen/a.js", false],
  [["!**/gen", "src/**"], "src/gen/a.js", false],
  [["app/(auth)/[id]"], "app/(auth)/[id]/page.tsx", true],
  [["**", "package.json"], "package.json", true],
  [["**", "package.json"], "packages/a/package.json", false],
  [["**/package{,-lock}.json"], "a/package-lock.json", true],
  [["*.json"], "package.json", false],
  [["test"], "test/fixtures/app/package.json", true],
  [["test"], "test/fixtures/conftest.py", false],
  [[".github/workflows/ci.yml"], ".github/workflows/ci.yml", false],
  [[".github/nightloop.yml"], ".github/nightloop.yml", false],
  [["scripts/check.sh"], "scripts/check.sh", true],
])("%j allows %s: %s", (patterns, path, allowed) => {
  expect(allows(patterns, path)).toBe(allowed);
});

test.each(
  `package.json a/pnpm-lock.yaml .npmrc .yarn/releases/y.cjs vitest.config.mts jest.config.unit.js .mocharc.yml tsconfig.build.json
  eslint.config.js .eslintignore pyproject.toml requirements-dev.txt tests/conftest.py pytest.ini go.mod go.sum Cargo.toml
  .cargo/config.toml Gemfile.lock .rubocop.yml pom.xml build.gradle.kts src/CLAUDE.md AGENTS.md .claude/settings.json
  src/.gitattributes scripts/check.sh tools/action.yml .github/actions/a/run.sh`.split(/\s+/),
)("%s is guarded from **", (path) => {
  expect(allows(["**"], path)).toBe(false);
});

test.each([
  ["npm test", ["scripts/lint.js", "scripts/test.sh", "scripts/inner.py", "setup.js"]],
  ["npm ci", ["scripts/prepare.js"]],
  ["make check", ["Makefile", "scripts/inner.py"]],
  ["cd scripts && FOO=1 timeout 60 ./test.sh", ["scripts/test.sh"]],
  ["(cd src && true) && node scripts/lint.js", ["scripts/lint.js"]],
  ["cd scripts && (cd ../src; echo $(pwd)) && node lint.js", ["scripts/lint.js"]],
  ["(cd scripts; case $A in a) node lint.js;; esac); node setup.js", ["scripts/lint.js", "setup.js"]],
  ["make lines", ["scripts/lint.js", "setup.js"]],
  ["make -C scripts", ["setup.js"]],
  ["just", ["scripts/lint.js"]],
  ["task", ["Taskfile.yml", "scripts/lint.js", "scripts/inner.py", "setup.js"]],
  ["sh scripts/up.sh", ["setup.js"]],
  ["sh scripts/beside.sh", ["scripts/lint.js", "scripts/inner.py"]],
  ["cd src && bash ../scripts/root.sh", ["scripts/lint.js", "setup.js"]],
  ["uv run python -m scripts.inner", ["scripts/inner.py"]],
  ["eslint src/a.js; node --check src/a.js; echo ${X:-1}", []],
])("%s executes %j", async (command, expected) => {
  const scripts = {
    pretest: "node scripts/lint",
    test: "sh scripts/test.sh && npm run unit",
    unit: "mocha --require=./setup.js",
    prepare: "node scripts/prepare.js",
    start: "node src/a.js",
  };
  const files: Record<string, string> = {
    "package.json": JSON.stringify({ scripts }),
    "scripts/test.sh": "python3 scripts/inner.py src/a.js\nnpm test",
    Makefile: [
      "run:\n\tnode src/a.js\n\ncheck: inner\n\t@echo done\ninner:\n\t@python3 scripts/inner.py\n",
      "lines:\n\tcd scripts && \\\n\tnode lint.js # In a shell of its own.\n\tnode setup.js\n",
    ].join(""),
    "scripts/Makefile": ".ONESHELL:\nall:\n\tcd ..\n\tnode setup.js\n",
    "scripts/up.sh": 'cd "$(dirname "$0")/.."\nnode setup.js',
    "scripts/beside.sh": 'node "$(dirname $0)/lint.js"\ncd "${0%/*}"\npython3 inner.py',
    "scripts/root.sh": [
      'HERE="$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" >/dev/null 2>&1 && pwd)"',
      'cd "$(git rev-parse --show-toplevel)"',
      'node "${HERE}/lint.js" && node setup.js',
    ].join("\n"),
    "Taskfile.yml": `tasks:
      start: node src/a.js
      default: { deps: [lint], cmds: [{ task: inner }, node setup.js] }
      lint: { dir: scripts, cmd: node lint.js }
      inner: [python3 scripts/inner.py]`,
    justfile: "all:\n  #!/bin/sh\n  cd scripts\n  node lint.js\n",
    ...Object.fromEntries(
      ["scripts/lint.js", "scripts/inner.py", "scripts/prepare.js", "setup.js", "src/a.js"].map((path) => [path, ""]),
    ),
  };
  const found = await executedFiles([command], {
    paths: new Set(Object.keys(files)),
    read: async (path) => files[path],
  });
  expect(found).toEqual(expect.arrayContaining(expected));
  expect(found).not.toContain("src/a.js");
});
