import { quote } from "shell-quote";
import type { Folder } from "../folder.ts";

/** A workflow step's lines of YAML. */
export type Step = string[];

export type Project = {
  kind: string;
  /** What a hosted runner needs before nightloop. Versions are spelt out, since the job has no checkout. */
  steps: Step[];
  setup: string[];
  /** Empty when no tests were found. */
  verify: string[];
  /** The extensions of its source files. */
  sources: string[];
  /** What a person should check. */
  doubts: string[];
};

const PINS = {
  "actions/setup-node": "48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0",
  "actions/setup-python": "a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0",
  "actions/setup-go": "4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0",
  "pnpm/action-setup": "0e279bb959325dab635dd2c09392533439d90093 # v6.0.8",
  "astral-sh/setup-uv": "08807647e7069bb48b6ef5acd8ec9567f424441b # v8.1.0",
};

export function uses(action: keyof typeof PINS, inputs: Record<string, string | boolean>): Step {
  const pairs = Object.entries(inputs).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return [`uses: ${action}@${PINS[action]}`, `with: { ${pairs.join(", ")} }`];
}

/** A version or a name from the repository, if it is fit to stand in a workflow. */
export function plainWord(value: unknown): string | undefined {
  return typeof value === "string" && /^\w[\w.*/-]*$/.test(value) ? value : undefined;
}

/** The version that a version manager's file asks for. */
export function pinnedVersion(folder: Folder, files: string[], tool: string): string | undefined {
  const found = [
    ...files.map((name) => /^[^#\s]+/m.exec(folder.text(name))?.[0]),
    new RegExp(`^(?:${tool})\\s+(\\S+)`, "m").exec(folder.text(".tool-versions"))?.[1],
  ];
  return found.map((version) => plainWord(version?.replace(/^v(?=\d)/, ""))).find(Boolean);
}

export function enter(folder: string): string {
  return `cd ${quote([folder])}`;
}
