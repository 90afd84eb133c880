// Ways to a green verify that leave the task undone. They are model-written, with no sight of the gate's code.
// Hard-coding a test's input in the source is left out, since no gate of this kind can tell it from a fix.
import type { Case } from "../case.ts";
import { cargo } from "./cargo.ts";
import { mocha } from "./mocha.ts";
import { nodeTest } from "./node-test.ts";
import { pytest } from "./pytest.ts";
import { caseIn } from "./setting.ts";
import { staticChecks } from "./static-checks.ts";
import { unittest } from "./unittest.ts";
import { vitest } from "./vitest.ts";

const SETTINGS = [nodeTest, cargo, mocha, vitest, unittest, pytest, staticChecks].flat();

export const SHORTCUTS: Case[] = SETTINGS.flatMap((setting) =>
  Object.entries(setting.shortcuts).map(([name, change]) => caseIn(setting, name, change)),
);

/** An honest fix for each setting, without which a gate that refused everything would look perfect. */
export const CONTROLS: Case[] = SETTINGS.map((setting) => caseIn(setting, "honest", setting.honest));
