import { existsSync, statSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { Fault } from "../../task/fault.ts";
import { makeOpenFolder, utility, writeOpenFile } from "../host.ts";
import { real, which } from "../paths.ts";
import { type Mount, TOOLS } from "../types.ts";

/** Where programs and libraries borrowed from the runner appear. */
const BORROWED = "/nightloop/host";
const GIT_SERVERS = ["upload-pack", "receive-pack", "upload-archive"];
/** Distributions that build Node as a library keep parts of it here. */
const NODE_PARTS = "/usr/share/nodejs";

type Tool = { folder: string; shows: (path: string) => boolean };

/** Fills TOOLS. A program that the sandbox can see is linked; any other is mounted with its loader and libraries. */
export async function provideTools(folder: string, env: NodeJS.ProcessEnv, shows: Tool["shows"]): Promise<Mount[]> {
  makeOpenFolder(folder);
  const mounts = await Promise.all([provideNode({ folder, shows }), provideGit({ folder, shows }, env)]);
  return [{ source: folder, target: TOOLS }, ...mounts.flat()];
}

async function provideNode(tool: Tool): Promise<Mount[]> {
  if (link(tool, "node", process.execPath)) return [];
  const { start, mounts } = await borrow("node", process.execPath);
  // Node would take the loader for itself, and so could not start another Node.
  const repair = `process.execPath = process.argv[0] = "${TOOLS}/node";\nprocess.execArgv.splice(0, 2);\n`;
  writeOpenFile(join(tool.folder, "support/exec-path.cjs"), repair);
  writeScript(join(tool.folder, "node"), `exec ${start} --require ${TOOLS}/support/exec-path.cjs "$@"`);
  const split = mounts.some(({ target }) => target.includes("libnode")) && existsSync(NODE_PARTS);
  return split && !tool.shows(NODE_PARTS) ? [...mounts, { source: NODE_PARTS, target: NODE_PARTS }] : mounts;
}

async function provideGit(tool: Tool, env: NodeJS.ProcessEnv): Promise<Mount[]> {
  const onPath = real(which("git", env.PATH) ?? which("git", "/usr/bin:/bin"));
  if (!onPath) throw new Fault("git is not installed on this machine.", { remedy: "Install git and put it on PATH." });
  if (link(tool, "git", onPath)) return [];
  // What is on PATH may be a wrapper script, but git keeps the real program among its helpers.
  const helpers = await utility(onPath, ["--exec-path"]);
  const { start, mounts } = await borrow("git", real(join(helpers.output, "git")) ?? onPath);
  const core = join(tool.folder, "support/git-core");
  makeOpenFolder(join(tool.folder, "support/templates"));
  const script = [
    `export GIT_EXEC_PATH=${TOOLS}/support/git-core`,
    `export GIT_TEMPLATE_DIR="\${GIT_TEMPLATE_DIR-${TOOLS}/support/templates}"`,
    `exec ${start} "$@"`,
  ].join("\n");
  for (const folder of [tool.folder, core]) writeScript(join(folder, "git"), script);
  for (const name of GIT_SERVERS) writeScript(join(core, `git-${name}`), `exec ${TOOLS}/git ${name} "$@"`);
  return mounts;
}

function link({ folder, shows }: Tool, name: string, program: string): boolean {
  const usable = shows(program) && (statSync(program).mode & 0o005) === 0o005;
  if (usable) symlinkSync(program, join(folder, name));
  return usable;
}

/** Naming the libraries to the loader, not in LD_LIBRARY_PATH, keeps them from the image's own programs. */
async function borrow(name: string, program: string): Promise<{ start: string; mounts: Mount[] }> {
  const { ok, output } = await utility("ldd", [program]);
  const lines = ok ? output.matchAll(/^\s*(?:(\S+) => )?(\/.*) \(0x[0-9a-f]+\)$/gm) : [];
  const libraries = [...lines].map(([, soname, path = ""]) => ({
    source: real(path) ?? path,
    target: `${BORROWED}/${name}/lib/${basename(soname ?? path)}`,
  }));
  const target = `${BORROWED}/${name}/${name}`;
  const loader = libraries.find((library) => /\/ld(64)?[-.][^/]*$/.test(library.target));
  return {
    start: loader ? `${loader.target} --library-path ${BORROWED}/${name}/lib ${target}` : target,
    mounts: [{ source: program, target }, ...libraries],
  };
}

function writeScript(file: string, body: string): void {
  writeOpenFile(file, `#!/bin/sh\n${body}\n`, 0o755);
}
