import { join } from "node:path";
import { quote } from "shell-quote";
import { writeOpenFile } from "../host.ts";
import { which } from "../paths.ts";
import { HOME, TOOLS } from "../types.ts";

const LOCAL_BIN = `${HOME}/.local/bin`;
const WRAPPERS = "wrappers";

/**
 * The runner's toolchains are read-only, so what `setup` installs goes in the home. Gives the folders to put first on
 * PATH so that it is found, and writes into `tools` what an installer needs in order to put it there.
 */
export function homeInstalls(tools: string, path: string[]): string[] {
  const corepack = which("corepack", path.join(":"));
  if (corepack) {
    // Corepack puts its shims beside itself, and takes no variable that says otherwise.
    const script = `#!/bin/sh
case "$* " in
  *--install-directory*) ;;
  "enable "* | "disable "*) mkdir -p ${LOCAL_BIN}; set -- "$@" --install-directory ${LOCAL_BIN} ;;
esac
exec ${quote([corepack])} "$@"
`;
    writeOpenFile(join(tools, WRAPPERS, "corepack"), script, 0o755);
  }
  return [LOCAL_BIN, `${HOME}/.cargo/bin`, `${HOME}/go/bin`, ...(corepack ? [`${TOOLS}/${WRAPPERS}`] : [])];
}
