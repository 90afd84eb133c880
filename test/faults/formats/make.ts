// When a stored format changes, run `npm run bundle && npx tsx test/faults/formats/make.ts` and commit the new folder.
// The folders of formats that were released are never changed.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { LEDGER_VERSION, type Ledger } from "../../../src/task/ledger.ts";
import { RECORD_VERSION } from "../../../src/task/record.ts";
import { inFolder } from "../../bench/measure.ts";
import { startGitHub } from "../../rig/github/index.ts";
import { startModel } from "../../rig/model.ts";
import { cacheIn, DUMMY_KEY, startProduct, writeFiles } from "../../rig/product.ts";
import { ADD_TEST, BREAK, contractText, EDIT, FIX, issueBody, LABEL, report, SAMPLE } from "../../rig/sample.ts";
import { askModel, WRITE_CHECK } from "../life.ts";

const target = fileURLToPath(new URL(`ledger-${LEDGER_VERSION}-record-${RECORD_VERSION}`, import.meta.url));
if (existsSync(target)) throw new Error(`${target} exists. Delete it only if its format was never released.`);

// It finishes only when it finds its earlier edit. Only the run that makes the fixture has a model for it to ask.
const HALVES = `if grep -q quantity src/cart.js; then\n${ADD_TEST}\nexit; fi
${EDIT}; ${askModel("AGENT")} | grep -q assistant || exit 1; echo EDITED; sleep 1000`;

const files = { ...SAMPLE, ".github/nightloop.yml": contractText({ "review-cap": 5 }) };
const github = await startGitHub({ files });
const model = await startModel(() => ({ say: "ok" }), { key: DUMMY_KEY });

await inFolder(async (folder) => {
  const env = { ...github.env, NIGHTLOOP_CACHE: cacheIn(folder), NIGHTLOOP_API_KEY: DUMMY_KEY };
  const start = () => startProduct(["run"], { env: { ...env, NIGHTLOOP_BASE_URL: model.url } });
  const issue = (title: string, script: string) =>
    github.addIssue({ title, body: issueBody(script, { checks: WRITE_CHECK }), labels: [LABEL] });

  issue("Ready", `${FIX}\n${askModel("AGENT")}\n${report({ summary: "Multiplied by the quantity." })}`);
  issue("Parked", BREAK);
  await start().finished;
  github.comment(github.pulls[1], "/nightloop recheck");
  await start().finished;
  for (const pull of github.pulls) github.close(pull);
  const cutShort = issue("Cut short", HALVES);
  const last = start();
  await last.until(/EDITED/);
  last.child.kill("SIGTERM");
  await last.finished;

  const ledger: Ledger = JSON.parse(github.git("show", "refs/nightloop/ledger:ledger.json"));
  if (ledger.tasks.filter(({ record }) => record).length !== 3) throw new Error((await last.finished).output);
  github.git("bundle", "create", "-q", join(folder, "bundle"), "main", "--glob=refs/nightloop/*");
  writeFiles(target, {
    "repository.bundle": readFileSync(join(folder, "bundle")),
    "issue.json": `${JSON.stringify(cutShort, null, 2)}\n`,
  });
}).finally(() => Promise.all([github.close(), model.close()]));
