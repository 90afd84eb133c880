import { posix } from "node:path";
import { glob } from "./globs.ts";
import { recipesFor } from "./recipes.ts";
import { simpleCommands, withOwnPaths, withoutPrefixes } from "./shell.ts";
import { taskfileCommands } from "./taskfile.ts";

/** A commit's files, as far as following a command needs them. */
export type Tree = { paths: ReadonlySet<string>; read(path: string): Promise<string> };

const INTERPRETER = /^(node|tsx|ts-node|bun|deno|zx|python[\d.]*|ruby|perl|php|(ba|z|da)?sh|source|\.|go)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|npm-run-all2?|run-s|run-p|turbo|concurrently)$/;
const PRELOAD = /^(-r|--require|--import|--loader|--config|-c|--setupFiles|--file|-f|--test-reporter)$/;
const TASK_FILES: Record<string, string[]> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile"],
  task: ["Taskfile.yml", "Taskfile.yaml"],
};
const ON_INSTALL = ["preinstall", "install", "postinstall", "prepare"];

/**
 * The repository's files that these commands execute or load as configuration, followed through package scripts,
 * shell scripts and task files. Files that are only arguments, as in `eslint src/a.js`, are not among them.
 */
export async function executedFiles(commands: readonly string[], tree: Tree): Promise<string[]> {
  const found = new Set<string>();
  const followed = new Set<string>();

  async function follow(key: string, script: string, folder: string): Promise<void> {
    if (followed.has(key)) return;
    followed.add(key);
    let cwd = folder;
    // A `cd` lasts only until the end of its subshell. In a `case`, a parenthesis ends a pattern instead.
    const open: ({ outside: string } | "case")[] = [];
    for (const words of simpleCommands(script)) {
      const innermost = open.at(-1);
      if (words[0] === "(") open.push({ outside: cwd });
      else if (withoutPrefixes(words)[0] === "case") open.push("case");
      else if (words[0] === "esac") open.pop();
      else if (words[0] === ")" && typeof innermost === "object") {
        cwd = innermost.outside;
        open.pop();
      } else if (words[0] === "cd" && words[1]) cwd = from(cwd, words[1]);
      else await inspect(words, cwd);
    }
  }

  async function add(word: string | undefined, cwd: string, suffixes = [""]): Promise<void> {
    const path = suffixes.map((suffix) => from(cwd, `${word}${suffix}`)).find((each) => tree.paths.has(each));
    if (word === undefined || path === undefined || found.has(path)) return;
    found.add(path);
    const source = await tree.read(path);
    const isShell = /\.(ba)?sh$/.test(path) || /^#!.*\b(ba|z|da)?sh\b/.test(source);
    if (isShell) await follow(path, withOwnPaths(source, path), cwd);
  }

  async function inspect(words: string[], cwd: string): Promise<void> {
    const [program, ...rest] = withoutPrefixes(words);
    if (program === undefined) return;
    const name = posix.basename(program);
    const args = rest.flatMap((word) => (word.startsWith("--") ? word.split("=") : [word]));
    if (program.includes("/")) await add(program, cwd);
    if (Object.hasOwn(TASK_FILES, name)) await followTasks(TASK_FILES[name] ?? [], args, cwd);
    for (const [at, word] of args.entries()) {
      if (PRELOAD.test(word)) await add(args[at + 1], cwd, ["", ".js", ".ts"]);
    }
    if (INTERPRETER.test(name) && !args.includes("--check")) {
      const script = args.find((word, at) => !/^(-|run$)/.test(word) && !PRELOAD.test(args[at - 1] ?? ""));
      if (args[0] === "-m") await add(args[1]?.replaceAll(".", "/"), cwd, [".py", "/__main__.py"]);
      else if (name.endsWith("sh") && args[0] === "-c") await follow(`${cwd}\0${args[1]}`, args[1] ?? "", cwd);
      else await add(script, cwd, name === "node" ? ["", ".js"] : [""]);
    }
    if (PACKAGE_MANAGER.test(name)) await followPackage(args, cwd);
  }

  async function followTasks(names: string[], args: string[], outside: string): Promise<void> {
    const cwd = from(outside, args.includes("-C") ? (args[args.indexOf("-C") + 1] ?? "") : "");
    const path = names.map((name) => posix.join(cwd, name)).find((each) => tree.paths.has(each));
    if (path === undefined) return;
    found.add(path);
    const targets = args.filter((word, at) => /^[^-=]([^=]*)$/.test(word) && !/^-[Cfj]$/.test(args[at - 1] ?? ""));
    const commandsOf = /\.ya?ml$/.test(path) ? taskfileCommands : recipesFor;
    await follow(`${path}\0${targets}`, commandsOf(await tree.read(path), targets), cwd);
  }

  async function followPackage(args: string[], cwd: string): Promise<void> {
    const everywhere = args.some((word) =>
      /^(-r|--recursive|-ws?|--workspaces?|workspaces|--filter|--prefix|-C)$/.test(word),
    );
    const manifests = everywhere
      ? [...tree.paths].filter((path) => posix.basename(path) === "package.json")
      : [posix.join(cwd, "package.json")];
    const installs = args.length === 0 || /^(ci|i|install)$/.test(args[0] ?? "");
    const wanted = (installs ? ON_INSTALL : args)
      .filter(Boolean)
      .map((word) => glob(word === "t" ? "test" : word.replace(/^npm:/, "")));
    for (const manifest of manifests.filter((path) => tree.paths.has(path))) {
      for (const [name, script] of Object.entries(packageScripts(await tree.read(manifest)))) {
        if (!wanted.some((matches) => matches(name) || matches(name.replace(/^(pre|post)/, "")))) continue;
        await follow(`${manifest}\0${name}`, String(script), posix.dirname(manifest));
      }
    }
  }

  for (const command of commands) await follow(command, command, ".");
  return [...found];
}

/** A path as seen from `cwd`, given from the repository's root. */
function from(cwd: string, path: string): string {
  return posix.resolve("/", cwd, path).slice(1);
}

export function packageScripts(manifest: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(manifest.trimStart()).scripts };
  } catch {
    return {};
  }
}
