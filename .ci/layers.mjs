// Imports point down the layers, never up, and the stages do not import each other.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const STAGES = ["plan", "attempt", "judge", "publish", "health"];
const SYSTEMS = ["github", "git", "ledger", "sandbox", "proxy", "agents", "secrets"];
const VOCABULARY = ["contract", "task"];
const LAYERS = [["action.ts", "cli"], ["run"], STAGES, ["workspace"], SYSTEMS, VOCABULARY];
const IO = /^(node:(fs|child_process|net|https?|os)\b|@actions\/)/;

const partOf = (path) => path.split("/")[0];
const levelOf = (part) => LAYERS.findIndex((layer) => layer.includes(part));

function complaint(file, specifier) {
  const from = partOf(file);
  if (!specifier.startsWith("."))
    return [...VOCABULARY, "plan"].includes(from) && IO.test(specifier) && `${from} does no I/O`;
  const to = partOf(posix.join(posix.dirname(file), specifier));
  if (to === from || specifier.endsWith("/package.json")) return false;
  if (levelOf(to) < levelOf(from)) return `${to} is above ${from}, or in no layer`;
  const isSideways = [STAGES, SYSTEMS].some((layer) => layer.includes(from) && layer.includes(to));
  return isSideways && !(from === "ledger" && to === "git") && `${from} and ${to} must not know each other`;
}

const root = process.argv[2] ?? "src";
const files = readdirSync(root, { recursive: true }).filter((file) => file.endsWith(".ts"));
const problems = files.flatMap((file) => {
  if (levelOf(partOf(file)) < 0) return [`${root}/${file} is in no layer`];
  const specifiers = [
    ...readFileSync(`${root}/${file}`, "utf8").matchAll(/(?:\bfrom |^import |\bimport\()"([^"]+)"/gm),
  ].map((match) => match[1]);
  return specifiers.flatMap((specifier) =>
    complaint(file, specifier) ? `${root}/${file} imports ${specifier}: ${complaint(file, specifier)}` : [],
  );
});
console.log(problems.join("\n") || `The layer rule holds in ${files.length} files.`);
process.exitCode = problems.length > 0 ? 1 : 0;
