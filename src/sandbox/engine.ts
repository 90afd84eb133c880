import { Fault } from "../task/fault.ts";
import { openBubblewrap } from "./bubblewrap/driver.ts";
import { openDocker } from "./docker/driver.ts";
import type { Driver } from "./driver.ts";
import { which } from "./paths.ts";
import type { SandboxOptions } from "./types.ts";

const START_DOCKER = "Install and start Docker, and let this user reach it (the docker group)";

export async function chooseDriver(options: SandboxOptions, folder: string): Promise<Driver> {
  const { engine, image, env } = options;
  if (process.platform !== "linux") {
    throw new Fault("nightloop's sandbox needs Linux.", { remedy: "Run it on a Linux runner or virtual machine." });
  }
  const bwrap = which("bwrap", env.PATH);
  if (engine === "bubblewrap") {
    if (image) {
      throw new Fault("bubblewrap cannot run an image, but sandbox.image names one.", {
        remedy: "Remove sandbox.image, or set sandbox.engine to docker.",
      });
    }
    if (bwrap) return openBubblewrap(bwrap, folder);
    throw new Fault("sandbox.engine is bubblewrap, but bwrap is not on PATH.", {
      remedy: "Install it (sudo apt-get install bubblewrap), or remove sandbox.engine.",
    });
  }

  const docker = await openDocker(options, folder);
  if (!("unreachable" in docker)) return docker;
  if (engine === "docker" || image) {
    const setting = image ? "sandbox.image" : "sandbox.engine";
    throw new Fault(`${setting} needs Docker, but no engine answers: ${docker.unreachable}`, {
      remedy: `${START_DOCKER}, or remove ${setting}.`,
    });
  }
  if (bwrap) return openBubblewrap(bwrap, folder);
  throw new Fault(
    `There is no sandbox: bubblewrap is not installed, and no Docker engine answers: ${docker.unreachable}`,
    {
      remedy: `${START_DOCKER}, or install bubblewrap (sudo apt-get install bubblewrap). nightloop never runs without one.`,
    },
  );
}
