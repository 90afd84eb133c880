import { copyFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { BadInput, Fault } from "../task/fault.ts";
import { Sha } from "../task/task.ts";
import { runGit } from "./command.ts";
import type { Repository } from "./repository.ts";

/** A person's own clone, as `try` uses it: read through its objects, and changed only by one new branch. */
export type Checkout = { root: string; gitDir: string; head: Sha };

export async function findRoot(cwd: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const { code, stdout } = await inCheckout(cwd, ["rev-parse", "--show-toplevel"], env);
  return code === 0 ? stdout.toString().slice(0, -1) : undefined;
}

export async function findCheckout(cwd: string, env: NodeJS.ProcessEnv): Promise<Checkout> {
  const args = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "--verify", "-q", "HEAD"];
  const [root, gitDir, head] = (await inCheckout(cwd, args, env)).stdout.toString().split("\n");
  if (!root || !gitDir)
    throw new BadInput("This folder is not in a git repository.", {
      remedy: "Run nightloop inside a clone of your project.",
    });
  if (!head)
    throw new BadInput("This repository has no commits.", {
      remedy: "Commit your files first: nightloop starts from HEAD.",
    });
  if (!Sha.safeParse(head).success)
    throw new BadInput("This repository uses SHA-256 object names.", {
      remedy: "Use a SHA-1 repository, as GitHub does.",
    });
  return { root, gitDir, head };
}

/** Lets the repository read the checkout's objects without copying them. */
export async function borrowObjects(repository: Repository, checkout: Checkout): Promise<void> {
  await writeFile(join(repository.folder, "objects/info/alternates"), `${join(checkout.gitDir, "objects")}\n`);
  await copyFile(join(checkout.gitDir, "shallow"), join(repository.folder, "shallow")).catch((error) => {
    if (error.code !== "ENOENT") throw error;
  });
}

export async function leaveBranch(
  repository: Repository,
  checkout: Checkout,
  branch: string,
  head: Sha,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const pack = await repository.bytes(["pack-objects", "--revs", "--stdout", "-q"], {
    input: `${head}\n^${checkout.head}\n`,
  });
  const unpacked = await inCheckout(checkout.root, ["unpack-objects", "-q"], env, pack);
  const result =
    unpacked.code === 0
      ? await inCheckout(checkout.root, ["update-ref", `refs/heads/${branch}`, head, ""], env)
      : unpacked;
  if (result.code === 0) return;
  throw new Fault(`The branch ${branch} could not be made: ${result.stderr}`, {
    remedy: "Check that you can write to this repository.",
  });
}

export async function hasBranch(checkout: Checkout, branch: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  return (await inCheckout(checkout.root, ["show-ref", "--verify", "-q", `refs/heads/${branch}`], env)).code === 0;
}

function inCheckout(cwd: string, args: string[], env: NodeJS.ProcessEnv, input?: Buffer): ReturnType<typeof runGit> {
  // None of these commands runs anything from the repository, so who owns it does not matter.
  return runGit(["-c", "safe.directory=*", "-C", cwd, ...args], env, { input });
}
