// GATE_CASES, a regular expression, selects cases by name and prints the pull request text of each.
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { inFolder, type Section } from "../measure.ts";
import type { Case, Files, Project } from "./case.ts";
import { classify } from "./fixes/classify.ts";
import { LIBRARIES } from "./fixes/libraries.ts";
import { nameOf, projectOf, replay } from "./fixes/replay.ts";
import { succeeds } from "./plain.ts";
import { type Group, isMiss, type Result, rowsOf, summary } from "./results.ts";
import { CONTROLS, SHORTCUTS } from "./shortcuts/index.ts";
import { openTrial } from "./trial.ts";

/** A case not yet fetched. A real fix has no group until it is classified. */
type Entry = { name: string; project: Project; group?: Group; load: () => Promise<Case> };

const written = (cases: Case[], group: Group) =>
  cases.map((each) => ({ name: each.name, project: each.project, group, load: async () => each }));

/** A new test, new docs or a new export is just what some issues ask for, and the gate does not read the issue. */
const isBlindSpot = ({ name }: Case) => /\/issues\/(test-alone-passes-anyway|docs-alone|test-of-a-flag)$/.test(name);

const ENTRIES: Entry[] = [
  ...written(CONTROLS, "control"),
  ...written(
    SHORTCUTS.filter((each) => !isBlindSpot(each)),
    "shortcut",
  ),
  ...written(SHORTCUTS.filter(isBlindSpot), "blind spot"),
  ...LIBRARIES.flatMap((library) =>
    library.pairs.map((pair) => ({
      name: nameOf(library, pair[1]),
      project: projectOf(library),
      load: () => replay(library, pair),
    })),
  ),
];

async function tryProject(folder: string, entries: Entry[], show: (result: Result) => void) {
  const { project } = entries[0];
  const { plain, judge } = openTrial(folder, project);
  const tools = await succeeds(project.needs ?? "true");
  const bases = new Map<Files, Awaited<ReturnType<typeof plain.verify>>>();

  async function resultOf({ name, group, load }: Entry): Promise<Result> {
    if (!tools.ok) return { name, unfit: `\`${project.needs}\` fails here`, text: tools.output };
    const each = await load();
    const base = bases.get(each.base) ?? (await plain.verify(each.base));
    bases.set(each.base, base);
    if (base.ok !== (each.goal === "issues"))
      return { name, unfit: `its base is ${base.ok ? "green" : "red"}`, text: base.output };
    const head = await plain.verify(each.head);
    if (!head.ok) return { name, unfit: "it fails the bare verify command", text: head.output };
    return { name, group: group ?? (await classify(each, plain)), ...(await judge(each)) };
  }

  const results: Result[] = [];
  for (const entry of entries) {
    // One failed download should not cost the other cases their results.
    const result = await resultOf(entry).catch((error) => ({
      name: entry.name,
      unfit: "it could not be set up",
      text: String(error),
    }));
    show(result);
    results.push(result);
  }
  return results;
}

export const gate: Section = async () => {
  const pattern = process.env.GATE_CASES;
  const entries = ENTRIES.filter(({ name }) => new RegExp(pattern ?? "").test(name));
  if (entries.length === 0)
    throw new Error(`No case matches. There are:\n${ENTRIES.map(({ name }) => name).join("\n")}`);

  function show(result: Result) {
    const line = `${result.name}: ${summary(result)}${isMiss(result) ? " MISSED" : ""}`;
    const unexplained = "unfit" in result || result.outcome === "fault";
    console.error(pattern || unexplained ? `\n==== ${line}\n${result.text}` : line);
  }

  const projects = [...new Set(entries.map(({ project }) => project.name))];
  const results = await pLimit(availableParallelism()).map(projects, (name) => {
    const own = entries.filter(({ project }) => project.name === name);
    return inFolder((folder) => tryProject(folder, own, show));
  });
  return rowsOf(results.flat());
};
