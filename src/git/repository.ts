import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Sha } from "../task/task.ts";
import { type GitCall, type GitResult, runGit } from "./command.ts";

/** A bare repository of our own making, so that it has no hooks and no config but ours. */
export class Repository {
  readonly folder: string;
  /** The ends of the patches made here. Applying one anew would read the whole tree into an index. */
  readonly patches = new WeakMap<Buffer, { from: Sha; to: Sha }>();
  readonly #trees = new Map<Sha, Promise<Sha>>();
  readonly #env: NodeJS.ProcessEnv;

  private constructor(folder: string, env: NodeJS.ProcessEnv) {
    this.folder = folder;
    this.#env = env;
  }

  static async create(folder: string, env: NodeJS.ProcessEnv): Promise<Repository> {
    await Promise.all(
      ["objects/info", "objects/pack", "refs"].map((path) => mkdir(join(folder, path), { recursive: true })),
    );
    await writeFile(join(folder, "HEAD"), "ref: refs/heads/unborn\n");
    await writeFile(join(folder, "config"), "[core]\nbare = true\nfsync = none\n");
    return new Repository(folder, env);
  }

  attempt(args: readonly string[], call?: GitCall): Promise<GitResult> {
    return runGit(["--git-dir", this.folder, ...args], this.#env, call);
  }

  async bytes(args: readonly string[], call?: GitCall): Promise<Buffer> {
    const { code, stdout, stderr } = await this.attempt(args, call);
    if (code !== 0) throw new Error(`git ${args[0]} failed: ${stderr}`);
    return stdout;
  }

  async text(args: readonly string[], call?: GitCall): Promise<string> {
    return (await this.bytes(args, call)).toString();
  }

  treeOf(commit: Sha): Promise<Sha> {
    const tree =
      this.#trees.get(commit) ?? this.text(["rev-parse", "--verify", `${commit}^{tree}`]).then((line) => line.trim());
    this.#trees.set(commit, tree);
    return tree;
  }

  /** Spares a process for a commit whose tree is already known. */
  noteTree(commit: Sha, tree: Sha): void {
    this.#trees.set(commit, Promise.resolve(tree));
  }

  async has(commit: Sha): Promise<boolean> {
    return (await this.attempt(["cat-file", "-e", `${commit}^{commit}`])).code === 0;
  }
}
