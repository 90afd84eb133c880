import type { Description } from "../describe/description.ts";
import { NAME } from "../describe/system.ts";
import { type Files, ordered } from "../driver.ts";
import { LAUNCHER, PROXY_VARIABLES } from "../launcher.ts";
import { temporarySizes } from "../limits.ts";
import { type Mount, VIEW } from "../types.ts";
import { OWNER_LABEL } from "./sweep.ts";

export type Container = { name: string; owner: string; image: string };

export function runArguments(
  container: Container,
  { user, limits, mounts: own }: Description,
  view: { files: Files; volume: string },
  mounts: readonly Mount[],
): string[] {
  const sizes = temporarySizes(limits);
  const [shell, ...launcher] = LAUNCHER;
  return [
    ...confined(container),
    ...["--interactive", "--sig-proxy=false", `--hostname=${NAME}`, `--user=${user.uid}:${user.gid}`],
    ...[
      `--pids-limit=${limits.pids}`,
      `--memory=${limits.memory}`,
      `--memory-swap=${limits.memory}`,
      "--ulimit=core=0",
    ],
    ...[`--tmpfs=/tmp:exec,mode=1777,size=${sizes["/tmp"]}`, `--shm-size=${sizes["/dev/shm"]}`],
    ...PROXY_VARIABLES.map((name) => `--env=${name}=`),
    viewMount(view.files, view.volume, container.owner),
    ...ordered([...own, ...mounts]).map(bind),
    ...[`--entrypoint=${shell}`, container.image, ...launcher],
  ];
}

/** Empties a folder as root, with no power but to pass over modes and owners, and nothing else to write to. */
export function scrubArguments(container: Container, { mounts }: Description, folder: string): string[] {
  const target = "/nightloop/leftovers";
  // The mounts that nightloop wrote itself may have been deleted by now.
  const programs = mounts.filter((mount) => mount.source === mount.target);
  return [
    ...confined(container),
    ...["--rm", "--user=0:0", "--cap-add=DAC_OVERRIDE", "--cap-add=FOWNER"],
    ...ordered([...programs, { source: folder, target, writable: true }]).map(bind),
    ...["--entrypoint=/bin/sh", container.image, "-c", `cd ${target} && rm -rf -- ./* ./.[!.]* ./..?*`],
  ];
}

function confined({ name, owner }: Container): string[] {
  return [
    ...["run", `--name=${name}`, `--label=${OWNER_LABEL}=${owner}`, "--pull=never", "--workdir=/"],
    ...["--network=none", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges"],
    // A log driver would keep every byte of output on the engine's disk.
    ...["--log-driver=none", "--no-healthcheck"],
  ];
}

function bind({ source, target, writable }: Mount): string {
  return mountFlag(["type=bind", `source=${source}`, `target=${target}`, ...(writable ? [] : ["readonly"])]);
}

/** The engine makes the volume on first use and mounts it once, however many containers share it. */
function viewMount({ folder, overlay }: Files, volume: string, owner: string): string {
  if (!overlay) return bind({ source: folder, target: VIEW, writable: true });
  const escaped = (path: string): string => path.replace(/[\\,:]/g, "\\$&");
  const options = [
    `lowerdir=${overlay.layer.map(escaped).join(":")}`,
    `upperdir=${escaped(folder)}`,
    `workdir=${escaped(overlay.work)}`,
    // Without it, renaming a folder of the layer fails with EXDEV.
    "redirect_dir=on",
    // An index would tie an upper folder to its place, and forbid using it as a layer while others do.
    "index=off",
  ];
  return mountFlag([
    ...["type=volume", `source=${volume}`, `target=${VIEW}`, "volume-nocopy", `volume-label=${OWNER_LABEL}=${owner}`],
    ...[
      "volume-driver=local",
      "volume-opt=type=overlay",
      "volume-opt=device=overlay",
      `volume-opt=o=${options.join(",")}`,
    ],
  ]);
}

/** The flag's value is one CSV record. */
function mountFlag(fields: string[]): string {
  return `--mount=${fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(",")}`;
}
