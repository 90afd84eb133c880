// What earlier releases stored, made by formats/make.ts. Every later release must open all of it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Remote } from "../../src/git/remote.ts";
import { Repository } from "../../src/git/repository.ts";
import { readRecord } from "../../src/ledger/records.ts";
import { gitLedger } from "../../src/ledger/store.ts";
import { LEDGER_VERSION } from "../../src/task/ledger.ts";
import { RECORD_VERSION } from "../../src/task/record.ts";
import { machineEnv, ROOT } from "../rig/product.ts";
import { folder, noSandbox, world } from "../rig/world.ts";

const FORMATS = join(ROOT, "test/faults/formats");
const names = readdirSync(FORMATS).filter((name) => name.startsWith("ledger-"));

async function restored(name: string) {
  const place = await world();
  place.github.git("fetch", "-q", join(FORMATS, name, "repository.bundle"), "+refs/*:refs/*");
  const issue = JSON.parse(readFileSync(join(FORMATS, name, "issue.json"), "utf8"));
  // The numbers before it belonged to issues and PRs that are closed.
  for (let number = 1; number < issue.number; number++) place.github.close(place.github.addIssue());
  Object.assign(place.github.addIssue({ labels: issue.labels }), issue);
  return place;
}

test("the present format has its fixture", () => {
  expect(names).toContain(`ledger-${LEDGER_VERSION}-record-${RECORD_VERSION}`);
});

describe.each(names)("%s", (name) => {
  test("is opened whole", async () => {
    const { github, ledger } = await restored(name);
    const remote = new Remote(await Repository.create(folder(), machineEnv()), github.path, async () => "");
    const { version: _, ...stored } = ledger();
    expect(await gitLedger(remote).read()).toMatchObject(stored);

    expect(stored.tasks).toHaveLength(3);
    for (const { id, record = "" } of stored.tasks) {
      const { files, ...notes } = await readRecord(remote, id, record);
      const { version: _, ...storedNotes } = JSON.parse(github.git("show", `${record}:notes.json`));
      expect(notes).toMatchObject(storedNotes);
      const paths = github.git("ls-tree", "-r", "--name-only", record).split("\n");
      expect([...Object.keys(files), "notes.json"].sort()).toEqual(paths.sort());
    }
  });

  test.skipIf(noSandbox)("has its checkpoint resumed, and its history kept", async () => {
    const { github, ledger, run, changed } = await restored(name);
    const before = ledger();
    expect(await run()).toMatchObject({ code: 0, stderr: "", stdout: expect.stringContaining("Resuming") });
    expect(github.pulls).toMatchObject([{ title: "Cut short", draft: false }]);
    expect(changed(github.pulls[0])).toEqual(["src/cart.js", "test/cart.test.js"]);
    expect(ledger().spend).toEqual(before.spend);
    expect(ledger().tasks).toMatchObject(
      before.tasks.map(({ id, spent }) => ({ id, spent: { dollars: spent.dollars } })),
    );
  });
});
