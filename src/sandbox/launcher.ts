import type { Description } from "./describe/description.ts";
import { type Command, REPO, TOOLS, VIEW } from "./types.ts";

/**
 * What each engine runs. The command and its variables arrive as the first line of stdin, so they are in no process
 * list, file or container record, and cannot affect the engine's own process. The shell stays as the command's parent;
 * under Docker that makes it the init, reaping orphans while it waits.
 */
export const LAUNCHER = ["/bin/sh", "-c", `_nl='\n'; IFS= read -r _script && eval "$_script"`] as const;

/** Written to stderr once the sandbox is up. Whatever comes before it is the engine's, and after it the command's. */
export const STARTED = "nightloop: sandbox started\n";
export const WRONG_OWNER = "the work tree belongs to another user inside the sandbox";

/** An image may keep these from where it was built, and in a sandbox they lead nowhere. */
const PROXY_VARIABLES = ["http", "https", "ftp", "all", "no"].flatMap((kind) => [
  `${kind}_proxy`,
  `${kind.toUpperCase()}_PROXY`,
]);

export function launchScript(description: Description, command: Command): string {
  const { PATH: ownPath = description.path?.join(":"), ...env } = { ...description.env, ...command.env };
  const path = [...(command.path ?? []).map(quote), ownPath === undefined ? '"$PATH"' : quote(ownPath), TOOLS];
  const assignments = Object.entries(env).map(([name, value]) => ({
    word: quote(`${name}=${value}`),
    exportable: /^[A-Za-z_]\w*$/.test(name),
  }));
  const exported = assignments.filter(({ exportable }) => exportable).map(({ word }) => word);
  const others = assignments.filter(({ exportable }) => !exportable).map(({ word }) => word);
  const argv = [...(others.length > 0 ? ["/usr/bin/env", ...others] : []), ...command.argv.map(quote)];
  const lines = [
    `[ -O ${VIEW} ] || { echo ${quote(WRONG_OWNER)} >&2; exit 1; }`,
    `printf %s ${quote(STARTED)} >&2`,
    "umask 022",
    // An earlier command may have deleted the folder or locked it, which is its own failure and not the sandbox's.
    `cd ${REPO} 2>/dev/null || { chmod u+rwx ${VIEW} ${REPO}; rm -f ${REPO}; mkdir -p ${REPO}; } 2>/dev/null`,
    `cd ${REPO} || exit 126`,
    `unset OLDPWD ${PROXY_VARIABLES.join(" ")}`,
    `export LANG="\${LANG:-C.UTF-8}" PATH=${path.join(":")} ${exported.join(" ")}`,
    `(exec ${argv.join(" ")})${command.stdin === undefined ? " </dev/null" : ""}`,
    "exit $?",
  ];
  return `${lines.join("; ")}\n`;
}

function quote(text: string): string {
  if (text.includes("\0")) throw new Error("A command's arguments and variables cannot hold a NUL character.");
  return `'${text.replaceAll("'", "'\\''").replaceAll("\n", () => `'"$_nl"'`)}'`;
}
