// git in memory, beneath the product's Repository and Remote. It knows only the commands that a run gives.
import { createHash } from "node:crypto";
import type { GitCall, GitResult } from "../../../src/git/command.ts";
import { Repository } from "../../../src/git/repository.ts";

/** Blobs by path. */
export type Tree = Record<string, string>;
export type Update = { ref: string; from: string | undefined; to: string | undefined };
/** Carries a request to GitHub and its reply back, or throws. */
export type Wire = <T>(what: string, work: () => T) => Promise<T>;

const NONE = "0".repeat(40);
const hash = (text: string) => createHash("sha1").update(text).digest("hex");

/** Everybody's objects, and GitHub's refs. */
export class Git {
  readonly refs = new Map<string, string>();
  readonly #blobs = new Map<string, string>();
  readonly #trees = new Map<string, Tree>();
  readonly #commits = new Map<string, { tree: string; parents: string[] }>();
  readonly #onPush: (updates: Update[]) => void;

  constructor(onPush: (updates: Update[]) => void) {
    this.#onPush = onPush;
  }

  blob(content: string) {
    const sha = hash(`blob ${content}`);
    this.#blobs.set(sha, content);
    return sha;
  }

  tree(files: Tree) {
    const sha = hash(JSON.stringify(Object.entries(files).sort()));
    this.#trees.set(sha, files);
    return sha;
  }

  commit(parents: string[], files: Tree, message: string) {
    const commit = { tree: this.tree(files), parents };
    const sha = hash(JSON.stringify([commit, message]));
    this.#commits.set(sha, commit);
    return sha;
  }

  treeOf(name: string) {
    return this.#commits.get(name)?.tree ?? name;
  }

  files(name: string) {
    return this.#trees.get(this.treeOf(name)) as Tree;
  }

  /** A blob by its name, or as `commit:path`. */
  read(name: string) {
    const [sha, path] = name.split(":");
    return this.#blobs.get(path ? this.files(sha)[path] : sha) as string;
  }

  /** The commit and all before it, nearest first. */
  history(commit: string) {
    const found = new Set([commit]);
    for (const sha of found) for (const parent of this.#commits.get(sha)?.parents ?? []) found.add(parent);
    return found;
  }

  mergeBase(a: string, b: string) {
    const ours = this.history(a);
    const shared = [...this.history(b)].filter((sha) => ours.has(sha));
    return shared.sort((x, y) => this.history(y).size - this.history(x).size)[0];
  }

  /** Nothing here deletes a file. */
  diff(from: string, to: string) {
    const [before, after] = [this.files(from), this.files(to)];
    return Object.keys({ ...before, ...after })
      .filter((path) => before[path] !== after[path])
      .map((path) => ({ path, before: before[path], after: after[path] }));
  }

  patched(name: string, patch: string): Tree {
    const changes: ReturnType<Git["diff"]> = JSON.parse(patch || "[]");
    return { ...this.files(name), ...Object.fromEntries(changes.map(({ path, after }) => [path, after])) };
  }

  merged(ours: string, theirs: string) {
    return this.patched(ours, JSON.stringify(this.diff(this.mergeBase(ours, theirs), theirs)));
  }

  /** One run's own repository. */
  clone(wire: Wire): Repository {
    const fetched = new Map<string, string | undefined>();
    let index: Tree = {};
    const commands: Record<string, (args: string[], input: string) => string | GitResult | Promise<GitResult>> = {
      "fast-import": (_, input) => this.#import(input),
      "diff-tree": (args) => this.#diffTree(args),
      "ls-tree": ([, , name]) =>
        Object.entries(this.files(name))
          .map(([path, blob]) => `100644 blob ${blob}\t${path}\0`)
          .join(""),
      "cat-file": ([mode], input) =>
        (input.match(/.+/g) ?? [])
          .map((name) => this.read(name))
          .map((content) => (mode === "--batch" ? `- blob ${content.length}\n${content}\n` : `${content.length}\n`))
          .join(""),
      "rev-parse": (args) => {
        const name = args.at(-1) as string;
        return name.startsWith("refs/") ? (fetched.get(name) ?? "") : this.treeOf(name.slice(0, 40));
      },
      "read-tree": ([name]) => {
        index = this.files(name);
        return "";
      },
      apply: (_, patch) => {
        index = this.patched(this.tree(index), patch);
        return "";
      },
      "write-tree": () => this.tree(index),
      "merge-tree": (args) => this.tree(this.merged(...(args.slice(-2) as [string, string]))),
      grep: () => said(1, ""),
      fetch: (args) =>
        wire("fetch", () => {
          const ref = /^\+(.*?)\*/.exec(args.at(-1) as string)?.[1];
          if (ref) fetched.set(ref, this.refs.get(ref));
          return said(0, "");
        }).catch(hungUp),
      push: (args) => wire("push", () => this.#push(args)).catch(hungUp),
    };
    const attempt = async (given: string[], call?: GitCall) => {
      const [name, ...args] = given[0] === "-c" ? given.slice(2) : given;
      if (!commands[name]) throw new Error(`The simulation has no git ${name}.`);
      // As latin1, a character is a byte.
      const result = await commands[name](args, Buffer.from(call?.input ?? "").toString("latin1"));
      return typeof result === "string" ? said(0, result) : result;
    };
    return Object.assign(Reflect.construct(Repository, ["/nonexistent", {}]), { attempt });
  }

  #import(stream: string) {
    const parents: string[] = [];
    let files: Tree = {};
    let message = "";
    const lines = /(\S+) (.*)\n(?:data (\d+)\n)?/g;
    for (let line = lines.exec(stream); line; line = lines.exec(stream)) {
      const [, word, rest, size = 0] = line;
      const data = stream.slice(lines.lastIndex, lines.lastIndex + Number(size));
      lines.lastIndex += data.length;
      const [, blob, path] = /(\w*) ?"(.*)"$/.exec(rest) ?? [];
      if (word === "committer") message = rest + data;
      if (word === "from") files = { ...this.files(rest) };
      if (word === "from" || word === "merge") parents.push(rest);
      if (word === "M") files[path] = blob === "inline" ? this.blob(data) : blob;
      if (word === "D") delete files[path];
    }
    return this.commit(parents, files, message);
  }

  #diffTree(args: string[]) {
    const changes = this.diff(...(args.slice(-2) as [string, string]));
    if (args.includes("-p")) return changes.length > 0 ? JSON.stringify(changes) : "";
    const mode = (blob: string | undefined) => (blob ? "100644" : "000000");
    return changes
      .map(({ path, before, after }) =>
        args.includes("--numstat")
          ? `1\t0\t${path}\0`
          : `:${mode(before)} ${mode(after)} ${before ?? NONE} ${after ?? NONE} M\0${path}\0`,
      )
      .join("");
  }

  #push(args: string[]) {
    const updates = args.flatMap((arg) => {
      const [, force, to, ref] = /^(\+?)(\w*):(refs\/.*)$/.exec(arg) ?? [];
      if (!ref) return [];
      const from = this.refs.get(ref);
      const lease = args.find((each) => each.startsWith(`--force-with-lease=${ref}:`))?.split(":")[1];
      const isAllowed = lease === undefined ? !from || this.history(to).has(from) : lease === (from ?? "");
      return { ref, from, to: to || undefined, isStale: !force && !isAllowed && from !== to };
    });
    const stale = updates.filter(({ isStale }) => isStale);
    const taken = updates.filter(({ isStale }) => !isStale && (stale.length === 0 || !args.includes("--atomic")));
    for (const { ref, to } of taken) to ? this.refs.set(ref, to) : this.refs.delete(ref);
    this.#onPush(taken);
    return said(stale.length, stale.map(({ ref, to }) => `!\t${to}:${ref}\t[rejected] (stale info)\n`).join(""));
  }
}

function said(code: number, stdout: string): GitResult {
  return { code, stdout: Buffer.from(stdout, "latin1"), stderr: "" };
}

function hungUp(): GitResult {
  return { ...said(128, ""), stderr: "fatal: the remote end hung up unexpectedly" };
}
