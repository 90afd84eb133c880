import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gitIn, writeFiles } from "../../rig/product.ts";
import { timed } from "../measure.ts";
import type { Files, Project } from "./case.ts";

export function succeeds(command: string, cwd = ".") {
  return timed(["timeout", "120", "sh", "-c", command], { cwd }).then(
    ({ output }) => ({ ok: true, output }),
    (error) => ({ ok: false, output: String(error.message) }),
  );
}

/** Leaves only these files, beside git's own and what is installed. */
export function replaceFiles(root: string, files: Files) {
  for (const name of readdirSync(root)) {
    if (name !== ".git" && name !== "node_modules") rmSync(join(root, name), { recursive: true });
  }
  writeFiles(root, files);
}

/** A checkout that nightloop never sees, so that what the bench knows of a case owes nothing to the gate. */
export function plainCheckout(folder: string, project: Project) {
  const root = join(folder, "plain");
  mkdirSync(root, { recursive: true });
  const git = gitIn(root);
  git("init", "-q");
  let installedFor: string | undefined;

  function treeOf(files: Files) {
    replaceFiles(root, files);
    // With no index, git cannot take a rewritten file of the same size and age for unchanged.
    rmSync(join(root, ".git/index"), { force: true });
    git("add", "-A");
    return git("write-tree");
  }

  async function verify(files: Files) {
    replaceFiles(root, files);
    const manifest = JSON.parse(String(files["package.json"] ?? "{}"));
    const wanted = JSON.stringify([manifest.dependencies, manifest.devDependencies]);
    if (project.setup && wanted !== installedFor) {
      await timed(["sh", "-c", project.setup], { cwd: root });
      installedFor = wanted;
    }
    return succeeds(project.verify, root);
  }

  const diff = (from: Files, to: Files, ...options: string[]) =>
    git("diff", "--no-renames", ...options, treeOf(from), treeOf(to));
  return { verify, diff };
}

export type Plain = ReturnType<typeof plainCheckout>;
