import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { parseContract } from "../contract/parse.ts";
import { CONTRACT_PATHS, type Contract } from "../contract/schema.ts";
import { BadInput, messageOf } from "../task/fault.ts";

const MOST_FILE_BYTES = 2_000_000;

export async function readText(path: string): Promise<string> {
  const cannot = (why: string, remedy: string): BadInput => new BadInput(`${path} cannot be read: ${why}.`, { remedy });
  const text = await stat(path)
    .then(({ size }) => (size > MOST_FILE_BYTES ? undefined : readFile(path, "utf8")))
    .catch((error) => {
      throw cannot(error.code === "ENOENT" ? "there is no such file" : messageOf(error), "Check the path.");
    });
  if (text === undefined) throw cannot(`it is over ${MOST_FILE_BYTES} bytes`, "Shorten it.");
  if (text.includes("\0")) throw cannot("it is not UTF-8 text", "Save it as UTF-8.");
  return text;
}

export async function contractOnDisk(root: string): Promise<{ contract: Contract; path: string }> {
  const [path, other] = CONTRACT_PATHS.filter((each) => existsSync(join(root, each)));
  if (path === undefined)
    throw new BadInput(`There is no ${CONTRACT_PATHS[0]} in ${root}.`, {
      remedy: "Write one. The README has a contract to start from.",
    });
  if (other !== undefined) throw new BadInput(`Both ${path} and ${other} exist.`, { remedy: "Delete one of them." });
  return { contract: parseContract(await readText(join(root, path)), path), path };
}
