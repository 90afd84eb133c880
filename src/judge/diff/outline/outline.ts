import type { Language } from "../language.ts";
import { FLOW, PATHS } from "../languages.ts";
import { BLOCK, find, firstGroup, items, type Spelt, slice } from "../syntax/spell.ts";
import { parse, type Statement } from "../syntax/statements.ts";
import { tokenize } from "../syntax/tokens.ts";
import { markClaims } from "./claims.ts";
import { markFlow } from "./flow.ts";
import { markSkips } from "./skips.ts";
import type { Outline, Scope, Step, Test } from "./types.ts";

export function outline(path: string, text: string, language: Language, isTest: boolean): Outline {
  const source = text.replaceAll("\r\n", "\n");
  const tokens = tokenize(source, language.syntax);
  const comments = tokens.filter((token) => token.kind === "comment");
  const code = tokens.filter((token) => token.kind !== "comment");
  // The file and its root refer to each other.
  const file = { path, source, language, comments, steps: [], tests: [] } as unknown as Outline;
  file.root = { file, children: [], name: "", steps: [], skips: [], reach: reachOf(path, language, isTest) };
  file.tests.push(file.root);
  const aliases = new Map<string, string>();

  function place(statements: Statement[], scope: Scope, test: Test, isTestCode: boolean): Scope {
    for (const statement of statements) {
      // Extended in place: copying every statement doubles the time on a large file.
      const step: Step = Object.assign(statement, {
        file,
        order: file.steps.length,
        role: "other" as const,
        scope,
        scopes: [],
        test,
        isTestCode: isTestCode || find(language.inline, statement) !== undefined,
        isDead: false,
        canFail: false,
      });
      Object.assign(step, classify(step, aliases));
      if (step.role === "test" || step.role === "group") step.test = declare(step, test);
      file.steps.push(step);
      scope.steps.push(step);
      step.test.steps.push(step);
      let from = 0;
      for (const block of statement.blocks) {
        const to = statement.code.indexOf(BLOCK, from) + 1;
        step.scopes.push(
          place(block, { owner: step, heading: slice(step, from, to), steps: [] }, step.test, step.isTestCode),
        );
        from = to;
      }
    }
    return scope;
  }

  const top = place(
    parse(code, source, language.syntax),
    { heading: { text: "", code: "" }, steps: [] },
    file.root,
    isTest,
  );
  markClaims(file);
  markFlow(file, top);
  markSkips(file, aliases);
  return file;
}

function classify(step: Step, aliases: Map<string, string>): Pick<Step, "role" | "name"> {
  const { language } = step.file;
  const hasBlock = step.blocks.length > 0;
  if (step.isTestCode) {
    const alias = find(language.alias, step)?.[1];
    if (alias) aliases.set(alias, step.text);
    const test = find(language.test, step);
    const callee = /^([\w$]+)(?:\.(?:skip|only))?\(/.exec(step.code)?.[1] ?? "";
    if (test || (hasBlock && aliases.has(callee))) return { role: "test", name: firstGroup(test) ?? titleOf(step) };
    if (hasBlock && find(language.hook, step)) return { role: "hook" };
    const group = hasBlock && find(language.group, step);
    if (group) return { role: "group", name: group[1] };
  }
  if (FLOW.label.test(step.code) || (hasBlock && FLOW.condition.test(step.code))) return { role: "condition" };
  if (hasBlock && FLOW.loop.test(step.code)) return { role: "loop" };
  if (hasBlock && FLOW.plain.test(step.code)) return { role: "plain" };
  const name = hasBlock ? firstGroup(find(language.defines, step)) : undefined;
  return name ? { role: "function", name } : { role: "other" };
}

/** The first argument of the last call in a chain such as `test.each(rows)(title, …)`. */
export function titleOf(step: Spelt): string {
  const bare = /^[\w.]+(?: ([\w:]+)|("·*"))(?![(])/.exec(step.code);
  if (bare && !/^(?:await|return|void) /.test(step.code)) {
    return step.text.slice(bare[0].length - (firstGroup(bare) ?? "").length, bare[0].length);
  }
  let title = "";
  for (let at = step.code.indexOf("("); at >= 0; ) {
    const { list, end } = items(step, at + 1);
    title = list[0]?.code.includes(BLOCK) ? title : (list[0]?.text ?? "");
    at = list.some((item) => item.code.endsWith(BLOCK)) ? -1 : step.code.indexOf("(", end);
  }
  return title;
}

function declare(step: Step, parent: Test): Test {
  const { file, name = "" } = step;
  const { collectedGroup } = file.language;
  const isPassedOver = step.role === "group" && collectedGroup && !find(collectedGroup, step);
  const test = {
    file,
    step,
    parent,
    children: [],
    name,
    steps: [],
    skips: [],
    reach: parent.reach - (isPassedOver ? 0.5 : 0),
  };
  parent.children.push(test);
  file.tests.push(test);
  return test;
}

function reachOf(path: string, language: Language, isTest: boolean): number {
  if (PATHS.uncollected.test(path)) return 0;
  if (language.collected.test(path)) return 2;
  return language.collectsFolders && isTest ? 1 : 0;
}
