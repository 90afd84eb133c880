import { dirname } from "node:path";
import type { Description } from "../describe/description.ts";
import { NAME, systemFiles } from "../describe/system.ts";
import { ordered } from "../driver.ts";
import { LAUNCHER } from "../launcher.ts";
import { temporarySizes } from "../limits.ts";
import { type Mount, VIEW } from "../types.ts";

/** The descriptor on which bubblewrap names the sandbox's first process. */
export const INFO_FD = 3;

/** `knows` says whether this version of bubblewrap has an option. */
export function bubblewrapArguments(
  { user, limits, mounts: own }: Description,
  folder: string,
  mounts: readonly Mount[],
  knows: (option: string) => boolean,
): string[] {
  const all = ordered([...own, { source: folder, target: VIEW, writable: true }, ...mounts]);
  // In a user namespace root would still be root to the files and the kernel, so it gives itself up instead.
  const asRoot = ["SETUID", "SETGID", "SETPCAP"].flatMap((name) => ["--cap-add", `CAP_${name}`]);
  const asUser = ["--unshare-user", ...(knows("--disable-userns") ? ["--disable-userns"] : [])];
  const stepDown = [
    `--reuid=${user.uid}`,
    `--regid=${user.gid}`,
    "--clear-groups",
    "--inh-caps=-all",
    "--bounding-set=-all",
  ];
  return [
    ...["--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
    ...["--die-with-parent", "--new-session", "--hostname", NAME, "--info-fd", String(INFO_FD), "--chdir", "/"],
    ...["--cap-drop", "ALL", ...(user.standIn ? asRoot : asUser)],
    ...["--proc", "/proc", "--dev", "/dev"],
    ...Object.entries(temporarySizes(limits)).flatMap(([path, size]) => [
      ...(knows("--size") ? ["--size", String(size)] : []),
      ...["--perms", "1777", "--tmpfs", path],
    ]),
    ...systemFiles().links.flatMap(({ path, to }) => ["--symlink", to, path]),
    ...all.flatMap(({ source, target, writable }) => [
      // Left to itself, bubblewrap closes the folders above a mount to other users.
      ...["--dir", dirname(target)],
      ...[writable ? "--bind" : "--ro-bind", source, target],
    ]),
    ...["--remount-ro", "/dev", "--remount-ro", "/", "--"],
    ...(user.standIn ? ["setpriv", ...stepDown] : []),
    ...["prlimit", `--nproc=${limits.pids}`, "--core=0", ...LAUNCHER],
  ];
}
