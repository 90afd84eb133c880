import { readdirSync, readFileSync } from "node:fs";

const FOLDER = new URL("fixtures/", import.meta.url);

/**
 * What real runners printed with CI=true and no terminal, by "file/case". In a file, each case follows a line of the
 * form `@@@ case: command (exit code)`.
 */
export const FIXTURES = new Map(
  readdirSync(FOLDER).flatMap((file) =>
    readFileSync(new URL(file, FOLDER), "utf8")
      .split(/^@@@ /m)
      .slice(1)
      .map((part) => [`${file.replace(".txt", "")}/${part.split(":")[0]}`, part.slice(part.indexOf("\n") + 1)]),
  ),
);

export function fixture(name: string) {
  const text = FIXTURES.get(name);
  if (text === undefined) throw new Error(`There is no fixture named ${name}.`);
  return text;
}
