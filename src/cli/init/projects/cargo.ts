import type { Folder } from "../folder.ts";
import { type Project, pinnedVersion, plainWord, type Step } from "./project.ts";

export function cargoProject(folder: Folder): Project | undefined {
  if (!folder.has("Cargo.toml")) return undefined;
  return {
    kind: "Cargo",
    steps: toolchainSteps(folder),
    setup: [folder.has("Cargo.lock") ? "cargo fetch --locked" : "cargo fetch"],
    verify: [folder.value("Cargo.toml", "workspace") ? "cargo test --workspace" : "cargo test"],
    sources: ["rs"],
    doubts: [],
  };
}

/** Hosted runners have stable Rust. Any other must be there beforehand, since rustup cannot write in the sandbox. */
function toolchainSteps(folder: Folder): Step[] {
  const setting = (key: string): string[] =>
    [folder.value("rust-toolchain.toml", "toolchain", key)].flat().flatMap((value) => plainWord(value) ?? []);
  const channel = setting("channel")[0] ?? pinnedVersion(folder, ["rust-toolchain"], "rust");
  if (channel === undefined) return [];
  const options = [
    ...setting("components").map((name) => ` --component ${name}`),
    ...setting("targets").map((name) => ` --target ${name}`),
  ];
  return [[`run: rustup toolchain install ${channel} --no-self-update${options.join("")}`]];
}
