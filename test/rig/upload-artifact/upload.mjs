// act runs a copy of this folder, so only Node's own modules can be imported.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";

const input = (name) => (process.env[`INPUT_${name.toUpperCase()}`] ?? "").trim();

function fail(message) {
  console.log(`::error::${message}`);
  process.exit(1);
}

function filesUnder(path) {
  if (!existsSync(path)) return [];
  if (basename(path).startsWith(".") && input("include-hidden-files") !== "true") return [];
  return statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => filesUnder(join(path, name))) : [path];
}

function expand(pattern) {
  const script = "IFS=; printf '%s\\0' $1";
  const matches = execFileSync("bash", ["-O", "globstar", "-c", script, "-", resolve(pattern)], { encoding: "utf8" });
  return matches.split("\0").flatMap(filesUnder);
}

/** Files are stored relative to the deepest folder that all the patterns share. */
function commonRoot(patterns, files) {
  const roots = patterns.map((pattern) => resolve(pattern).replace(/\/[^/]*[*?[].*$/, ""));
  let root = roots[0];
  while (files.includes(root) || roots.some((other) => relative(root, other).startsWith(".."))) root = dirname(root);
  return root;
}

const name = input("name");
if (!input("path")) fail("Input required and not supplied: path");
if (/["\\/:<>|*?\r\n]/.test(name)) fail(`The artifact name is not valid: ${name}`);

const lines = input("path").split(/\s*\n\s*/);
const patterns = lines.filter((line) => !line.startsWith("!"));
const excluded = lines.filter((line) => line.startsWith("!")).flatMap((line) => expand(line.slice(1)));
const files = patterns.flatMap(expand).filter((file) => !excluded.includes(file));

if (files.length === 0) {
  const message = `No files were found with the provided path: ${lines.join(" ")}. No artifacts will be uploaded.`;
  if (input("if-no-files-found") === "error") fail(message);
  console.log(input("if-no-files-found") === "warn" ? `::warning::${message}` : message);
  process.exit(0);
}

const folder = join(process.env.RIG_ARTIFACTS, name);
if (input("overwrite") === "true") rmSync(folder, { recursive: true, force: true });
try {
  mkdirSync(folder);
} catch {
  fail("Failed to CreateArtifact: (409) Conflict: an artifact with this name already exists on the workflow run");
}

const root = commonRoot(patterns, files);
for (const file of files) {
  const path = relative(root, file);
  if (/[":<>|*?\r\n]/.test(path)) fail(`The path for one of the files in artifact is not valid: ${path}`);
  cpSync(file, join(folder, path), { dereference: true });
}
