import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { BadInput, messageOf } from "../../task/fault.ts";

/** A folder's tracked files. Untracked ones do not count, since no sandbox will have them. */
export class Folder {
  readonly root: string;
  readonly paths: readonly string[];

  constructor(root: string, paths: readonly string[]) {
    this.root = root;
    this.paths = paths;
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.paths.includes(name));
  }

  /** Empty for a file that is absent, or deleted and not yet committed so. */
  text(name: string): string {
    try {
      return this.has(name) ? new TextDecoder().decode(readFileSync(join(this.root, name))) : "";
    } catch {
      return "";
    }
  }

  /** The value under these keys in a JSON, YAML or TOML file. */
  value(name: string, ...keys: string[]): unknown {
    const text = this.text(name);
    try {
      return keys.reduce((value, key) => value?.[key], text.trim() ? parse(name, text) : undefined);
    } catch (error) {
      throw new BadInput(`${join(this.root, name)} cannot be read: ${messageOf(error).split("\n")[0]}`, {
        remedy: "Mend it, then run `nightloop init` again.",
      });
    }
  }

  folders(): string[] {
    return [...new Set(this.paths.flatMap((path) => (path.includes("/") ? path.split("/", 1) : [])))];
  }

  within(name: string): Folder {
    const inside = this.paths.filter((path) => path.startsWith(`${name}/`));
    return new Folder(
      join(this.root, name),
      inside.map((path) => path.slice(name.length + 1)),
    );
  }
}

function parse(name: string, text: string): ReturnType<typeof JSON.parse> {
  if (name.endsWith(".json")) return JSON.parse(text);
  return name.endsWith(".toml") ? parseToml(text) : parseYaml(text);
}
