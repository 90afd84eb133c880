import { posix } from "node:path";
import { matcher } from "../../../contract/globs.ts";
import { packageScripts } from "../../../contract/scripts.ts";
import type { Folder } from "../folder.ts";
import { enter, type Project } from "./project.ts";

/** `berry` is Yarn 2 or later. */
export type Manager = "npm" | "pnpm" | "yarn" | "berry";
type Scripts = Record<string, unknown>;

const COMMANDS = {
  npm: { name: "npm", exec: "npx --no --", all: "npm test --workspaces --if-present" },
  pnpm: { name: "pnpm", exec: "pnpm exec", all: "pnpm --recursive test" },
  yarn: { name: "yarn", exec: "yarn run", all: undefined },
  berry: { name: "yarn", exec: "yarn run", all: "yarn workspaces foreach --all run test" },
};
const CANDIDATES = ["test", "test:ci", "test:run", "test:once", "test:unit"];
// Runners that watch only by default, as Vitest does, run once in the sandbox: it sets CI and has no terminal.
const WATCH_FLAG =
  /\s--watch(All|-all)?(=true)?(?=\s|$)(?! false)|\s--watch-(path|files)[= ]\S+|(?<=\b(vitest|mocha|ava|tsc)\b[^&|;]*)\s(-w|--ui)(?=\s|$)/g;
const WATCHER = /\b(nodemon|onchange|chokidar|watchexec|tsx watch|cypress open)\b|\bplaywright test\b.*--ui/;

export function nodeTests(folder: Folder, manager: Manager): Pick<Project, "verify" | "doubts"> {
  const scriptsOf = (path: string): Scripts => packageScripts(folder.text(posix.join(path, "package.json")));
  const { name, all } = COMMANDS[manager];
  const members = workspaceMembers(folder).map((path) => ({ path, command: testOnce(scriptsOf(path), manager) }));
  const tested = members.filter(({ command }) => command !== undefined);
  const arePlain = members.every(({ path, command }) => !scriptsOf(path).test || command === `${name} test`);
  const anyWatches = members.some(({ path }) => watches("test", scriptsOf(path)));

  // The root's script may well start the members' own.
  const own = anyWatches && tested.length > 0 ? undefined : testOnce(scriptsOf("."), manager);
  const ofMembers =
    all && arePlain && tested.some(({ path }) => scriptsOf(path).test)
      ? [all]
      : tested.map(({ path, command }) => `${enter(path)} && ${command}`);
  const doubt = "A test script waits for changes and would never end, so verify avoids it. Check what it runs instead.";
  return { verify: own ? [own] : ofMembers, doubts: anyWatches || watches("test", scriptsOf(".")) ? [doubt] : [] };
}

function workspaceMembers(folder: Folder): string[] {
  const listed = [
    folder.value("pnpm-workspace.yaml", "packages"),
    folder.value("package.json", "workspaces", "packages"),
    folder.value("package.json", "workspaces"),
  ].find(Array.isArray);
  const isMember = matcher((listed ?? []).map((pattern) => posix.join(String(pattern), "package.json")));
  return folder.paths.filter((path) => path.endsWith("/package.json") && isMember(path)).map(posix.dirname);
}

/** A command that runs a package's tests and then ends. */
function testOnce(scripts: Scripts, manager: Manager): string | undefined {
  const { name, exec } = COMMANDS[manager];
  const present = CANDIDATES.filter((each) => scripts[each] && !/no test specified/.test(String(scripts[each])));
  const ending = present.find((each) => !watches(each, scripts));
  if (ending) return ending === "test" ? `${name} test` : `${name} run ${ending}`;
  const script = once(String(scripts[present[0] ?? ""] ?? ""));
  const isOneProgram = /^[a-z][\w-]*(\s[^&|;]*)?$/.test(script) && !/^(npm|pnpm|yarn)\b/.test(script);
  if (!isOneProgram || watches("test", { ...scripts, test: script })) return undefined;
  return script.startsWith("node ") ? script : `${exec} ${script}`;
}

function once(script: string): string {
  const bare = script.replace(WATCH_FLAG, "").replace(/\bvitest (watch|dev)\b/, "vitest run");
  if (/\bng test\b/.test(bare) && !/--no-watch|--watch[= ]false/.test(bare)) return `${bare} --watch=false`;
  return /\bkarma start\b/.test(bare) && !/--single-?run/i.test(bare) ? `${bare} --single-run` : bare;
}

function watches(name: string, scripts: Scripts): boolean {
  const { [name]: script, ...others } = scripts;
  if (typeof script !== "string") return false;
  const calls = /\b(npm|pnpm|yarn|run-[sp]|npm-run-all)\b/.test(script) ? script.split(/[\s"']+/) : [];
  return (
    once(script) !== script || WATCHER.test(script) || [`pre${name}`, ...calls].some((each) => watches(each, others))
  );
}
