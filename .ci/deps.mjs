// Lets every npm script work on a fresh clone.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") + 5000 < changedAt("package-lock.json")) {
  console.log("Installing the development dependencies with npm ci.");
  execFileSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], { stdio: "inherit" });
}
