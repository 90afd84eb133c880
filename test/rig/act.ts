import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { isScalar, parseDocument, visit } from "yaml";
import type { GitHub } from "./github/index.ts";
import { loopbackOnly } from "./loopback-only.ts";

export type WorkflowRun = {
  /** YAML text. */
  workflow: string;
  event?: string;
  payload?: object;
  github: GitHub;
  secrets?: Record<string, string>;
  env?: Record<string, string | undefined>;
  /** The folder that holds action.yml and dist. */
  actionPath: string;
  /** The addresses of the test's other servers. Nothing else can be reached. */
  reach?: string[];
  /** More stand-ins: what follows `uses:`, and the folder to run for it. */
  actions?: Record<string, string>;
};

export type WorkflowResult = {
  code: number | null;
  output: string;
  summary: string;
  artifacts: Record<string, Record<string, string>>;
};

const UPLOAD_ARTIFACT = "actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a";
const RUNNERS = ["ubuntu-24.04", "ubuntu-latest", "ubuntu-slim"];

let lastRunId = 1000;

/** Runs a workflow with the real act, on this machine, against the stand-in GitHub. */
export async function runWorkflow(run: WorkflowRun): Promise<WorkflowResult> {
  const root = await mkdtemp(join(tmpdir(), "nightloop-act-"));
  const isolation = await loopbackOnly(root, [run.github.env.GITHUB_SERVER_URL, ...(run.reach ?? [])]);
  try {
    const args = await prepare(root, run);
    const env = { PATH: process.env.PATH, HOME: join(root, "home"), ACT_DISABLE_VERSION_CHECK: "1", ...run.env };
    const [program, ...wrapper] = isolation.command;
    const act = spawn(program, [...wrapper, "act", ...args], {
      cwd: join(root, "work"),
      env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const log = { output: "", summary: "" };
    for (const input of [act.stdout, act.stderr]) {
      createInterface({ input }).on("line", (line) => {
        const { msg, command, content } = parseLine(line);
        if (command === "summary") log.summary += content;
        else log.output += `${msg.replace(/\n$/, "")}\n`;
      });
    }
    const [code] = await once(act, "close");
    return { code, ...log, artifacts: await readArtifacts(join(root, "artifacts")) };
  } finally {
    isolation.close();
    await rm(root, { recursive: true, force: true });
  }
}

/** Lays out the run's files and gives act's arguments. */
async function prepare(root: string, { workflow, event = "schedule", github, actionPath, ...run }: WorkflowRun) {
  const at = (name: string) => join(root, name);
  for (const name of ["home", "work", "action", "artifacts"]) await mkdir(at(name));
  // Only what is released, so that the action cannot lean on node_modules or src.
  for (const name of ["action.yml", "dist"])
    await cp(join(actionPath, name), at(`action/${name}`), { recursive: true });
  const actions = {
    "OWNER/nightloop@v1": at("action"),
    [UPLOAD_ARTIFACT]: fileURLToPath(new URL("upload-artifact", import.meta.url)),
    ...run.actions,
  };
  for (const text of [workflow, await readFile(at("action/action.yml"), "utf8")]) refuseDownloads(text, actions);

  const { GITHUB_TOKEN, ...server } = github.env;
  const repository = { full_name: server.GITHUB_REPOSITORY, default_branch: github.defaultBranch };
  await writeFile(at("workflow.yml"), workflow);
  await writeFile(at("event.json"), JSON.stringify({ repository, ...run.payload }));
  const variables = {
    ...server,
    GITHUB_REF: `refs/heads/${github.defaultBranch}`,
    SHA_REF: github.git("rev-parse", "HEAD"),
    GITHUB_RUN_ID: `${++lastRunId}`,
    RIG_ARTIFACTS: at("artifacts"),
    ...run.env,
  };
  return [
    ...[event, "--workflows", at("workflow.yml"), "--eventpath", at("event.json"), "--actor", "maintainer", "--json"],
    ...["--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-"],
    ...RUNNERS.flatMap((runner) => ["--platform", `${runner}=-self-hosted`]),
    ...pairs("--local-repository", actions),
    ...pairs("--secret", { GITHUB_TOKEN, ...run.secrets }),
    ...pairs("--env", variables),
  ];
}

function pairs(flag: string, values: Record<string, string | undefined>) {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [flag, `${name}=${value}`]));
}

/** Even in offline mode, act clones an action that it does not have. */
function refuseDownloads(yaml: string, actions: Record<string, string>) {
  visit(parseDocument(yaml), {
    Pair(_, { key, value }) {
      if (!isScalar(key) || key.value !== "uses" || !isScalar(value)) return;
      const name = `${value.value}`;
      if (!name.startsWith("./") && !(name in actions))
        throw new Error(`No stand-in for ${name}: pass one in \`actions\`.`);
    },
  });
}

function parseLine(line: string): { msg: string; command?: string; content?: string } {
  try {
    return { msg: line, ...JSON.parse(line) };
  } catch {
    return { msg: line };
  }
}

async function readArtifacts(folder: string) {
  const artifacts: WorkflowResult["artifacts"] = {};
  for (const name of await readdir(folder)) {
    const files: Record<string, string> = {};
    for (const entry of await readdir(join(folder, name), { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      if (entry.isFile()) files[relative(join(folder, name), path)] = await readFile(path, "utf8");
    }
    artifacts[name] = files;
  }
  return artifacts;
}
