import { posix } from "node:path";
import { quote } from "shell-quote";
import type { Folder } from "../folder.ts";
import { type Project, uses } from "./project.ts";

export function goProject(folder: Folder): Project | undefined {
  if (!folder.has("go.mod", "go.work")) return undefined;
  const work = folder.text("go.work");
  const version = /^toolchain go(\d+\.\d+\.\d+)\s/m.exec(work || folder.text("go.mod"))?.[1] ?? "stable";
  const used = [...work.matchAll(/^\s*(?:use\s+)?([\w./-]+)\s*(?:\/\/.*)?$/gm)].map(([, path = ""]) => path);
  const modules = used.filter((path) => folder.has(posix.join(path, "go.mod")));
  const packages = quote((modules.length > 0 ? modules : ["."]).map((path) => `./${posix.join(path, "...")}`));
  return {
    kind: "Go",
    steps: [uses("actions/setup-go", { "go-version": version, cache: false })],
    setup: [
      ...(folder.has("vendor/modules.txt") ? [] : ["go mod download"]),
      // Fills the build cache, so that each check does not compile the standard library and every dependency again.
      `go list -e -export -deps -test ${packages} > /dev/null`,
    ],
    verify: [`go test ${packages}`],
    sources: ["go"],
    doubts: [],
  };
}
