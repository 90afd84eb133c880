import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Fault, messageOf } from "../../task/fault.ts";
import type { Box } from "../driver.ts";
import type { Client } from "./client.ts";

const KILL_MS = 30_000;

export function engineFault(what: string, cause?: unknown): Fault {
  return new Fault(what, {
    remedy: "Check the Docker engine and its log (journalctl -u docker), then run again.",
    cause,
  });
}

export function startContainer(client: Client, name: string, args: string[], dispose: () => void): Box {
  const child = client.attach(args);
  let over = false;
  let abandoned = false;
  const ended = once(child, "close").then(
    ([code]): number => {
      over = true;
      if (abandoned) throw engineFault(`Docker did not end the container ${name} when told to.`);
      return code ?? 125;
    },
    (cause): never => {
      over = true;
      throw engineFault(`The Docker client could not be run: ${messageOf(cause)}`, cause);
    },
  );

  /** Ending the client would leave the container running, and the container may not exist yet: so ask until it ends. */
  async function kill(): Promise<void> {
    const deadline = Date.now() + KILL_MS;
    while (!over && Date.now() < deadline) {
      await client.call(["kill", name], KILL_MS);
      await Promise.race([sleep(50), ended.catch(() => {})]);
    }
    abandoned = !over;
    child.kill("SIGKILL");
  }

  /** The client's exit code cannot say: a command may end with 125 or 137 by itself. */
  async function blame(): Promise<"command" | "memory"> {
    const format = "{{.State.Running}} {{.State.OOMKilled}} {{.State.ExitCode}}";
    const state = await client.call(["container", "inspect", `--format=${format}`, name]);
    const [running, outOfMemory, code] = state.output.split(" ");
    if (running === "false" && Number(code) === (await ended)) return outOfMemory === "true" ? "memory" : "command";
    throw engineFault(`Docker lost a container while it ran: ${state.error || "the client was cut off from it"}`);
  }

  const { stdin, stdout, stderr } = child;
  return { stdin, stdout, stderr, ended, kill: (): void => void kill(), blame, dispose };
}
