import { stripVTControlCharacters } from "node:util";
import type { Scanner } from "../secrets/scanner.ts";
import { clip, tail } from "../task/words.ts";

const SHOWN = 4000;
const SCANNED = 50_000;
const FIRST_FAILURE =
  /^\s*(not ok\b|--- FAIL|FAIL\b|● |✖ |\d+ failing|=+ FAILURES|failures:|error(\[\w+\])?:|\S+ error TS\d+)/m;

/** What a reviewer needs of a command's output: its end and, if that leaves it out, its first failure. */
export async function excerpt(output: string, scanner: Scanner): Promise<string> {
  const text = stripVTControlCharacters(output).replaceAll("\r\n", "\n").trimEnd();
  const failure = text.search(FIRST_FAILURE);
  // Scanned before it is cut, since half a key is no longer recognisable.
  const end = await scanner.redact(tail(text, SCANNED));
  if (failure < 0 || text.length - failure <= SHOWN) return tail(end, SHOWN);
  return `${clip(await scanner.redact(text.slice(failure, failure + SCANNED)), SHOWN * 0.7).trim()}\n${tail(end, SHOWN * 0.25)}`;
}
