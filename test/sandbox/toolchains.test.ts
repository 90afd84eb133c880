import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isVisible, masks, privatePaths } from "../../src/sandbox/describe/private.ts";
import { which } from "../../src/sandbox/paths.ts";
import { HOME } from "../../src/sandbox/types.ts";
import { onEachEngine, open, outputOf, temporary, write } from "./support.ts";

const reads = (path: string) => `#!/bin/sh\ncat "${path}"\n`;
const beside = (path: string) => reads(`$(dirname "$(readlink -f "$0")")/${path}`);

function runnerEnv(folders: string[], more: NodeJS.ProcessEnv) {
  const { DOCKER_HOST } = process.env;
  const system = process.env.PATH?.split(":").filter((folder) => /^\/(usr|opt|s?bin)\b/.test(folder)) ?? [];
  return { DOCKER_HOST, PATH: [...folders, ...system].join(":"), ...more };
}

onEachEngine("toolchains", (engine) => {
  test("those in the home and RUNNER_TEMP work, and nothing else there is seen", async () => {
    const home = write(temporary("/tmp/nl home-"), {
      ".cargo/bin/t-cargo": reads("$RUSTUP_HOME/data"),
      ".rustup/data": "cargo ",
      ".pyenv/shims/t-python": reads("$PYENV_ROOT/versions/data"),
      ".pyenv/versions/data": "python ",
      ".nvm/.git/config": "PRIVATE",
      ".nvm/versions/node/v22/bin/t-node": beside("../lib/data"),
      ".nvm/versions/node/v22/lib/data": "node ",
      "setup-pnpm/node_modules/.bin/t-pnpm": beside("../pnpm/data"),
      "setup-pnpm/node_modules/pnpm/data": "pnpm ",
      ".local/bin/t-uv": reads("$UV_PYTHON_INSTALL_DIR/data"),
      "work/_temp/uv-python-dir/data": "uv ",
      ".local/share/pipx/venvs/tool/bin/tool": beside("../lib/data"),
      ".local/share/pipx/venvs/tool/lib/data": "pipx ",
      "bin/t-java": reads("$JAVA_HOME/data"),
      "jdk/data": "java",
      ".netrc": "PRIVATE",
      ".cargo/credentials.toml": "PRIVATE",
      ".local/share/keyrings/login": "PRIVATE",
      ".config/tool/bin/token": "PRIVATE",
      "work/_temp/git-credentials.config": "PRIVATE",
      "project/.git/config": "PRIVATE",
      "project/bin/script": "PRIVATE",
      "unpacked/node_modules/.bin/script": "PRIVATE",
    });
    chmodSync(home, 0o755);
    symlinkSync(join(home, ".local/share/pipx/venvs/tool/bin/tool"), join(home, ".local/bin/t-pipx"));
    const wanted = [
      ".cargo/bin",
      ".pyenv/shims",
      ".nvm/versions/node/v22/bin",
      "setup-pnpm/node_modules/.bin",
      ".local/bin",
      "bin",
    ];
    const refused = [
      "",
      "..",
      ".cargo",
      ".local",
      ".local/share",
      ".config/tool/bin",
      "work/_temp",
      "project/bin",
      "unpacked/node_modules/.bin",
    ];
    const env = runnerEnv([".", ...[...wanted, ...refused].map((folder) => join(home, folder))], {
      HOME: home,
      RUNNER_TEMP: join(home, "work/_temp"),
      UV_PYTHON_INSTALL_DIR: join(home, "work/_temp/uv-python-dir"),
      JAVA_HOME: join(home, "jdk"),
      GOROOT: home,
    });
    const { view } = await open({ engine, env });
    const ran = await outputOf(view, "t-cargo; t-python; t-node; t-pnpm; t-uv; t-pipx; t-java");
    expect(ran).toBe("cargo python node pnpm uv pipx java");
    expect(await outputOf(view, 'grep -rl PRIVATE "$RUNNER_HOME" || true', { env: { RUNNER_HOME: home } })).toBe("");
  });

  test("a runner, scratch or cache under a mounted folder is covered, but not its tool cache", async () => {
    const root = write(temporary("/tmp/nl-root-"), {
      shown: "shown",
      "runner/.credentials": "PRIVATE",
      "runner/_work/_temp/script": "PRIVATE",
      "runner/_work/_tool/go/bin/t-go": beside("../lib/data"),
      "runner/_work/_tool/go/lib/data": "go",
      "scratch/file": "PRIVATE",
      "cache/file": "PRIVATE",
    });
    const env = { RUNNER_TEMP: join(root, "runner/_work/_temp") };
    const hidden = privatePaths({ env, scratch: join(root, "scratch"), hide: [join(root, "cache")], warn() {} });
    chmodSync(root, 0o755);
    // The folder plays the part of /opt, which a test has no business writing to.
    const mounted = [root, join(root, "runner/_work/_tool/go")];
    const mounts = [...mounted.map((path) => ({ source: path, target: path })), ...masks(temporary(), mounted, hidden)];
    const { view } = await open({ engine });
    const script = `cd ${root}; cat shown; runner/_work/_tool/go/bin/t-go; grep -rl PRIVATE . || true`;
    expect(await outputOf(view, script, { mounts })).toBe("showngo");
    expect(isVisible(join(root, "runner/bin"), mounted, hidden)).toBe(false);
  });

  test("whereIs tells a command that is out of sight from one that is not installed", async () => {
    const home = write(temporary("/tmp/nl-home-"), {
      "bin/t-shown": "#!/bin/sh\n",
      ".config/tool/bin/t-hidden": "#!/bin/sh\n",
    });
    const hidden = join(home, ".config/tool/bin");
    symlinkSync(join(hidden, "t-hidden"), join(home, "bin/t-link"));
    const { sandbox, view } = await open({ engine, env: runnerEnv([join(home, "bin"), hidden], { HOME: home }) });
    const names = ["t-shown", "t-hidden", "t-link", "t-absent"];
    expect(names.map(sandbox.whereIs)).toEqual([
      { kind: "visible", path: join(home, "bin/t-shown") },
      { kind: "hidden", path: join(hidden, "t-hidden") },
      { kind: "hidden", path: join(home, "bin/t-link") },
      { kind: "absent" },
    ]);
    expect(await outputOf(view, `for name in ${names.join(" ")}; do ! $name || echo $name; done`)).toBe("t-shown");
  });

  test.skipIf(!which("corepack", runnerEnv([], {}).PATH))("corepack enable puts its shims first on PATH", async () => {
    const { view } = await open({ engine, env: runnerEnv([], {}) });
    expect(await outputOf(view, "corepack enable; command -v yarn")).toBe(`${HOME}/.local/bin/yarn`);
  });

  test("the fingerprint follows the toolchains", async () => {
    const tools = write(temporary("/tmp/nl-tools-"), { python3: "#!/bin/sh\n" });
    const fingerprint = async (folders: string[]) =>
      (await open({ engine, env: runnerEnv(folders, {}) })).sandbox.fingerprint;
    const [without, before] = [await fingerprint([]), await fingerprint([tools])];
    write(tools, { python3: "#!/bin/sh\n# upgraded\n" });
    expect(new Set([without, before, await fingerprint([tools])]).size).toBe(3);
  });
});
