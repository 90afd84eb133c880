import { runGit } from "../../git/command.ts";

/** The files in git's index. Nothing, outside a repository. */
export async function trackedFiles(root: string): Promise<string[] | undefined> {
  const { code, stdout } = await runGit(["-c", "safe.directory=*", "-C", root, "ls-files", "-z"], process.env);
  return code === 0 ? stdout.toString().split("\0").filter(Boolean) : undefined;
}
