// `init` and then `try`, on a machine laid out as a hosted runner is.
import { chmodSync, existsSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseDocument } from "yaml";
import { type Env, machineEnv, makeProject, writeFiles } from "../rig/product.ts";
import { FIX, issueBody, OBEDIENT_AGENT, SAMPLE } from "../rig/sample.ts";
import { need, orSkip, run, toolchain } from "../rig/tools.ts";
import { CONTRACT, folder, noSandbox } from "../rig/world.ts";

function hostedRunner() {
  const top = folder();
  const [home, tools] = [join(top, "home"), join(top, "hostedtoolcache")];
  writeFiles(home, { "work/_temp/token": "" });
  chmodSync(top, 0o755);
  const env: Env = {
    HOME: home,
    PATH: "/usr/local/bin:/usr/bin:/bin",
    RUNNER_TEMP: join(home, "work/_temp"),
    RUNNER_TOOL_CACHE: tools,
    RUSTUP_HOME: undefined,
    PYENV_ROOT: undefined,
  };
  const addPath = (bin: string) => Object.assign(env, { PATH: `${bin}:${env.PATH}` });
  async function copy(from: string, to: string) {
    mkdirSync(dirname(to), { recursive: true });
    await run("cp", ["-alT", from, to]).catch(() => run("cp", ["-aT", "--remove-destination", from, to]));
    return to;
  }
  async function cache(name: string, from: string, bin = "bin") {
    addPath(join(await copy(from, join(tools, name, "1.0.0/x64")), bin));
  }
  async function setupNode() {
    const prefix = join(tools, "node", process.versions.node, "x64");
    const npm = realpathSync((await run("sh", ["-c", "command -v npm"])).stdout.trim());
    await copy(process.execPath, join(prefix, "bin/node"));
    await copy(join(npm, "../.."), join(prefix, "lib/node_modules/npm"));
    await run("ln", ["-s", "../lib/node_modules/npm/bin/npm-cli.js", join(prefix, "bin/npm")]);
    addPath(join(prefix, "bin"));
  }
  return { home, tools, env, addPath, copy, cache, setupNode };
}

type Trial = { files: Record<string, string>; lock?: string; fix: string; changed: string[]; inside: string };

/** `inside` is a test that the agent runs, to show which toolchain it has. */
async function adopt(env: Env, { files, lock, fix, changed, inside }: Trial) {
  const { root, nightloop, attempt, commit, git } = makeProject(folder(), files);
  if (lock) await run("sh", ["-c", lock], { cwd: root, env: { ...machineEnv(), ...env } });
  commit({});
  const written = await nightloop(["init"], env);
  expect(written.stdout).not.toContain("To check by hand");
  const contract = parseDocument(readFileSync(join(root, CONTRACT), "utf8"));
  contract.set("agent", { command: OBEDIENT_AGENT });
  contract.set("acceptance", false);
  commit({ [CONTRACT]: String(contract) });
  expect(await nightloop(["validate"], env)).toMatchObject({ code: 0, stderr: "" });

  const verify = contract.getIn(["goals", "backlog", "verify"]);
  const tried = await attempt(issueBody(`${inside}\n${fix}\n${verify}`), env);
  expect(tried.code, `${tried.output}${tried.text}`).toBe(0);
  expect(git("diff", "--name-only", "HEAD", tried.branch).split("\n")).toEqual(changed);
  // The tests that verify runs are real ones: without the fix, the new one fails.
  const broken = await attempt(issueBody(`${fix}\ngit checkout ${changed.find((path) => !/test/.test(path))}`), env);
  expect(broken.reason, broken.output).toBe("verify-failed");
  return tried;
}

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;
const SHOP = { ...JSON.parse(SAMPLE["package.json"]), version: "1.0.0", dependencies: { "is-number": "7.0.0" } };
const CART = `import "is-number";\n${SAMPLE["src/cart.js"]}`;

const PYTHON = {
  files: {
    "shop/__init__.py": "def total(items):\n    return sum(price for price, quantity in items)\n",
    "tests/test_shop.py": `import unittest

from shop import total


class Total(unittest.TestCase):
    def test_adds_prices(self):
        self.assertEqual(total([(2, 1), (3, 1)]), 5)
`,
  },
  fix: `sed -i 's/(price for/(price * quantity for/' shop/__init__.py
printf '\\n    def test_quantities(self):\\n        self.assertEqual(total([(2, 3)]), 6)\\n' >> tests/test_shop.py`,
  changed: ["shop/__init__.py", "tests/test_shop.py"],
};

describe.skipIf(noSandbox)("init, then try", { timeout: 900_000 }, () => {
  test("npm, with Node in the tool cache", async () => {
    const runner = hostedRunner();
    await runner.setupNode();
    await adopt(runner.env, {
      files: { ...SAMPLE, "package.json": json(SHOP), "src/cart.js": CART },
      lock: "npm install --package-lock-only",
      inside: `[[ $(command -v node) == ${runner.tools}/* ]]`,
      fix: FIX,
      changed: ["src/cart.js", "test/cart.test.js"],
    });
  });

  test("a pnpm workspace, with pnpm in ~/setup-pnpm", async () => {
    const runner = hostedRunner();
    await runner.setupNode();
    await run("npm", ["install", "--prefix", join(runner.home, "setup-pnpm"), "pnpm@10"], { env: machineEnv() });
    runner.addPath(join(runner.home, "setup-pnpm/node_modules/.bin"));
    await adopt(runner.env, {
      files: {
        ".gitignore": "node_modules\n",
        "package.json": json({ private: true }),
        "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
        "packages/cart/package.json": json({ ...SHOP, name: "cart", main: "src/cart.js", scripts: {} }),
        "packages/cart/src/cart.js": CART,
        "packages/shop/package.json": json({ ...SHOP, dependencies: { cart: "workspace:*" } }),
        "packages/shop/test/cart.test.js": SAMPLE["test/cart.test.js"].replace("../src/cart.js", "cart"),
      },
      lock: "pnpm install --lockfile-only",
      inside: `[[ $(command -v pnpm) == ${runner.home}/setup-pnpm/* ]]`,
      fix: FIX.replace("src/", "packages/cart/src/").replace("test/", "packages/shop/test/"),
      changed: ["packages/cart/src/cart.js", "packages/shop/test/cart.test.js"],
    });
  });

  test("pip and a virtualenv, with Python in the tool cache", async (context) => {
    const runner = hostedRunner();
    await runner.cache("Python", orSkip(await toolchain("python3"), context).path);
    await adopt(runner.env, {
      ...PYTHON,
      files: { ...PYTHON.files, "requirements.txt": "# Nothing yet.\n" },
      inside: `[[ $(readlink -f .venv/bin/python) == ${runner.tools}/* ]]`,
    });
  });

  test("uv, with uv and Python in the tool cache", async (context) => {
    const runner = hostedRunner();
    await runner.cache("Python", orSkip(await toolchain("python3"), context).path);
    await runner.cache("uv", orSkip(await toolchain("uv"), context).path);
    const manifest = '[project]\nname = "shop"\nversion = "1.0.0"\nrequires-python = ">=3.13"\n';
    await adopt(runner.env, {
      ...PYTHON,
      files: { ...PYTHON.files, "pyproject.toml": manifest },
      lock: "uv lock --offline",
      inside: `[[ $(readlink -f .venv/bin/python) == ${runner.tools}/* ]]`,
    });
  });

  test("Go, in the tool cache", async (context) => {
    const runner = hostedRunner();
    await runner.cache("go", join(orSkip(await toolchain("go"), context).path, "go"));
    const testOf = (name: string, call: string, want: number) =>
      `\nfunc Test${name}(t *testing.T) {\n\tif got := ${call}; got != ${want} {\n\t\tt.Fatal(got)\n\t}\n}\n`;
    const { stderr } = await adopt(runner.env, {
      files: {
        "go.mod": "module example.com/shop\n\ngo 1.21\n",
        "cart/cart.go": "package cart\n\nfunc Total(price, quantity int) int {\n\treturn price\n}\n",
        "cart/cart_test.go": `package cart\n\nimport "testing"\n${testOf("One", "Total(2, 1)", 2)}`,
      },
      inside: `[[ $(go env GOROOT) == ${runner.tools}/* ]]`,
      fix: `sed -i 's/return price/& * quantity/' cart/cart.go
echo '${testOf("Many", "Total(2, 3)", 6).trimEnd()}' >> cart/cart_test.go`,
      changed: ["cart/cart.go", "cart/cart_test.go"],
    });
    expect(stderr.match(/Running setup/g)).toHaveLength(1);
  });

  test("Cargo, in ~/.cargo and ~/.rustup where this machine has rustup", async (context) => {
    const runner = hostedRunner();
    const bin = dirname(orSkip(await need("cargo"), context).path);
    const hasRustup = existsSync(join(bin, "rustup"));
    if (hasRustup) {
      const sysroot = (await run(join(bin, "rustc"), ["--print", "sysroot"])).stdout.trim();
      await runner.copy(sysroot, join(runner.home, ".rustup/toolchains", basename(sysroot)));
      const settings = `version = "12"\ndefault_toolchain = "${basename(sysroot)}"\n`;
      writeFiles(runner.home, {
        ".rustup/settings.toml": settings,
        [`.rustup/update-hashes/${basename(sysroot)}`]: "",
      });
      for (const name of ["rustup", "cargo", "rustc", "rustdoc"])
        await runner.copy(realpathSync(join(bin, "rustup")), join(runner.home, ".cargo/bin", name));
    }
    runner.addPath(hasRustup ? join(runner.home, ".cargo/bin") : bin);
    const testOf = (name: string, quantity: number) =>
      `#[test]\nfn ${name}() {\n    assert_eq!(shop::total(2, ${quantity}), ${2 * quantity});\n}\n`;
    await adopt(runner.env, {
      files: {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n',
        "src/lib.rs": "pub fn total(price: u32, quantity: u32) -> u32 {\n    price * quantity.min(1)\n}\n",
        "tests/total.rs": testOf("one", 1),
      },
      inside: hasRustup ? `[[ $(rustc --print sysroot) == ${runner.home}/.rustup/* ]]` : "",
      fix: `sed -i 's/.min(1)//' src/lib.rs\necho '${testOf("many", 3).trimEnd()}' >> tests/total.rs`,
      changed: ["src/lib.rs", "tests/total.rs"],
    });
  });
});
