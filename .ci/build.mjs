// Run as `npm run bundle`: with a script named `build`, npm cannot install this globally from a git URL.
// Bundles src into dist, or into the folder given. Files are replaced one by one, so a test that is running keeps working.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { tsImport } from "tsx/esm/api";

const PLAYWRIGHT = [
  "index.js",
  "browsers.json",
  "LICENSE",
  "NOTICE",
  "lib/bootstrap.js",
  "lib/coreBundle.js",
  "lib/utilsBundle.js",
  "lib/utilsBundle.js.LICENSE",
];

const outdir = process.argv[2] ?? "dist";
const common = {
  outdir,
  bundle: true,
  platform: "node",
  target: "node20",
  format: "esm",
  mainFields: ["module", "main"],
  minify: true,
  lineLimit: 500,
  legalComments: "none",
  metafile: true,
  write: false,
  alias: {
    "@secretlint/profiler": "./src/secrets/no-profiler.ts",
    undici: "./src/github/no-undici.ts",
    "@octokit/plugin-rest-endpoint-methods": "./src/github/no-endpoints.ts",
  },
  // Bundled CommonJS packages call require for Node's own modules.
  banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
};

const results = await Promise.all([
  build({
    ...common,
    entryPoints: { action: "src/action.ts", cli: "src/cli/main.ts" },
    splitting: true,
    chunkNames: "part-[hash]",
  }),
  // Alone, because it is copied into each sandbox as one file, and as CommonJS, which Node starts sooner.
  build({
    ...common,
    entryPoints: { inside: "src/workspace/inside/main.ts" },
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    banner: {},
  }),
]);

function licences() {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder)
      .sort()
      .find((each) => /^licen[cs]e/i.test(each));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8").replaceAll("\r", "").trim() : ""}\n`;
  });
}

async function jsonSchema() {
  const { contractJsonSchema } = await tsImport("../src/contract/json-schema.ts", import.meta.url);
  return `${JSON.stringify(contractJsonSchema(), null, 2)}\n`;
}

const files = new Map([
  ...results.flatMap(({ outputFiles }) => outputFiles.map(({ path, contents }) => [basename(path), contents])),
  // Mounted into the sandbox as it is, since it finds its own files by path.
  ...PLAYWRIGHT.map((path) => [`browser/${path}`, readFileSync(`node_modules/playwright-core/${path}`)]),
  [
    "browser/package.json",
    JSON.stringify({
      name: "playwright-core",
      version: JSON.parse(readFileSync("node_modules/playwright-core/package.json", "utf8")).version,
    }),
  ],
  ["start.sh", readFileSync("src/start.sh")],
  ["package.json", '{ "type": "module" }\n'],
  ["nightloop.schema.json", await jsonSchema()],
  ["licences.txt", licences().join("\n---\n\n")],
]);

mkdirSync(join(outdir, "browser/lib"), { recursive: true });
for (const [name, contents] of files) {
  const staged = join(outdir, `.${process.pid}`);
  writeFileSync(staged, contents, { mode: name === "cli.js" ? 0o755 : 0o644 });
  renameSync(staged, join(outdir, name));
}
for (const name of readdirSync(outdir))
  if (!files.has(name) && !/^\.|^browser$/.test(name)) rmSync(join(outdir, name), { force: true });
