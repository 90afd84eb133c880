import { posix } from "node:path";
import { parse } from "shell-quote";

// Reads shell scripts just far enough to tell which files they run. Here the repository's root is `/`.

const WRAPPER = /^(env|cross-env|time|timeout|nice|exec|command|npx|bunx|xvfb-run|c8|nyc|dotenv|if|then|else|do|!|\{)$/;
const OWN_FOLDER =
  /\$\(dirname (?:-- )?"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)|\$\{(?:0|BASH_SOURCE(?:\[0\])?)%\/\*\}/g;
const FULL_PATH = /\$\(cd (?:-- )?([^\s;&]+)[\s;&][^()\n]*\bpwd(?: -P)?\)/g;

/** The words of each command in a script, split at every operator. Each parenthesis is a command of its own. */
export function simpleCommands(script: string): string[][] {
  const variables: Record<string, string> = {};
  return script
    .replaceAll("\\\n", " ")
    .split("\n")
    .flatMap((line) => {
      const commands = commandsIn(line, variables);
      for (const word of commands.flat()) {
        const [, name, path] = /^(\w+)=(\/.*)/.exec(word) ?? [];
        if (name && path) variables[name] = path;
      }
      return commands;
    });
}

function commandsIn(line: string, variables: Record<string, string>): string[][] {
  const commands: string[][] = [[]];
  // Expansions beyond a bare name can make the parser throw, and never name a file that we could find.
  for (const token of parse(line.replace(/\$\{(?!\w+\})/g, "$$_{"), variables)) {
    if (typeof token === "string") commands.at(-1)?.push(token);
    else if ("pattern" in token) commands.at(-1)?.push(token.pattern);
    else if ("op" in token && /[()]$/.test(token.op)) commands.push([token.op.slice(-1)], []);
    else commands.push([]);
  }
  return commands.filter((words) => words.length > 0);
}

/** Works out the usual ways in which the script at `path` finds its own folder, or the repository's. */
export function withOwnPaths(script: string, path: string): string {
  return script
    .replace(OWN_FOLDER, () => `/${posix.dirname(path)}`)
    .replaceAll("$(git rev-parse --show-toplevel)", "/")
    .replace(FULL_PATH, (_, folder: string) => folder.replaceAll('"', ""));
}

/** A command from its program on, without the wrappers, variables and options that come first. */
export function withoutPrefixes(words: string[]): string[] {
  const isPrefix = (word: string, at: number): boolean =>
    WRAPPER.test(word) ||
    /^(\w+=|-|\d+[smh]?$)/.test(word) ||
    /^(uv|poetry|pipenv|bundle)$/.test(word) ||
    (at > 0 && word === "run");
  const start = words.findIndex((word, at) => !isPrefix(word, at));
  return start < 0 ? [] : words.slice(start);
}
