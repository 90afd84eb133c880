import type { Description } from "../describe/description.ts";
import { NAME } from "../describe/system.ts";
import { type Files, ordered } from "../driver.ts";
import { LAUNCHER } from "../launcher.ts";
import { temporarySizes } from "../limits.ts";
import { type Mount, VIEW } from "../types.ts";
import { OWNER_LABEL } from "./sweep.ts";

export type Origin = { owner: string; image: string };

export function sandboxConfiguration(
  origin: Origin,
  { user, limits, mounts: own }: Description,
  view: { files: Files; volume: string },
  mounts: readonly Mount[],
): object {
  const sizes = temporarySizes(limits);
  return confined(
    origin,
    { Entrypoint: LAUNCHER, User: `${user.uid}:${user.gid}`, Hostname: NAME },
    {
      PidsLimit: limits.pids,
      Memory: limits.memory,
      MemorySwap: limits.memory,
      Ulimits: [{ Name: "core", Soft: 0, Hard: 0 }],
      Tmpfs: { "/tmp": `exec,mode=1777,size=${sizes["/tmp"]}` },
      ShmSize: sizes["/dev/shm"],
      Mounts: [viewMount(view.files, view.volume, origin.owner), ...ordered([...own, ...mounts]).map(bind)],
    },
  );
}

/** Empties a folder as root, with no power but to pass over modes and owners, and nothing else to write to. */
export function scrubConfiguration(origin: Origin, { mounts }: Description, folder: string): object {
  const target = "/nightloop/leftovers";
  // The mounts that nightloop wrote itself may have been deleted by now.
  const programs = mounts.filter((mount) => mount.source === mount.target);
  return confined(
    origin,
    { Entrypoint: ["/bin/sh", "-c", `cd ${target} && rm -rf -- ./* ./.[!.]* ./..?*`], User: "0:0" },
    {
      CapAdd: ["DAC_OVERRIDE", "FOWNER"],
      Mounts: ordered([...programs, { source: folder, target, writable: true }]).map(bind),
    },
  );
}

function confined({ owner, image }: Origin, process: object, host: object): object {
  return {
    ...process,
    Image: image,
    Labels: { [OWNER_LABEL]: owner },
    WorkingDir: "/",
    OpenStdin: true,
    StdinOnce: true,
    Healthcheck: { Test: ["NONE"] },
    // It still gets a network namespace of its own, with loopback alone.
    NetworkDisabled: true,
    HostConfig: {
      ...host,
      NetworkMode: "none",
      ReadonlyRootfs: true,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      // A log driver would keep every byte of output on the engine's disk.
      LogConfig: { Type: "none" },
    },
  };
}

function bind({ source, target, writable }: Mount): object {
  return { Type: "bind", Source: source, Target: target, ReadOnly: !writable };
}

/** The engine makes the volume on first use and mounts it once, however many containers share it. */
function viewMount({ folder, overlay }: Files, volume: string, owner: string): object {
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
  return {
    Type: "volume",
    Source: volume,
    Target: VIEW,
    VolumeOptions: {
      NoCopy: true,
      Labels: { [OWNER_LABEL]: owner },
      DriverConfig: { Name: "local", Options: { type: "overlay", device: "overlay", o: options.join(",") } },
    },
  };
}
