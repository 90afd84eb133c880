import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { spellings } from "../task/spellings.ts";

export type Secret = {
  from: number;
  to: number;
  kind: string;
  /** One of this run's own credentials, as opposed to something that has the shape of one. */
  ours: boolean;
};

/** The one scan that everything passes on its way off the runner. */
export interface Scanner {
  find(text: string): Promise<Secret[]>;
  redact(text: string): Promise<string>;
}

// Without the comment filter, with which a change could switch the scan off for itself.
const RULES = rules
  .filter((rule) => !rule.meta.id.endsWith("filter-comments"))
  .map((rule) => ({
    id: rule.meta.id,
    rule,
    options: rule.meta.id.endsWith("-aws") ? { enableIDScanRule: true } : {},
  }));

/** A password for a host that exists only in examples, or beside a test, opens nothing. */
const SAMPLE_HOST =
  /@(localhost|127\.0\.0\.1|[\w-]+|([\w.-]+\.)?(example(\.(com|org|net))?|test|invalid|local|localhost))(?![\w.-])/i;

export function openScanner(ours: () => readonly string[]): Scanner {
  async function find(text: string): Promise<Secret[]> {
    const source = { content: text, filePath: "text", contentType: "text" } as const;
    const { messages } = await lintSource({ source, options: { noPhysicFilePath: true, config: { rules: RULES } } });
    const shaped = messages
      .filter(
        ({ ruleId, range }) => !(/basicauth|connection-string/.test(ruleId) && SAMPLE_HOST.test(text.slice(...range))),
      )
      .map(({ range: [from, to], messageId }) => ({ from, to, kind: messageId, ours: false }));
    const known = ours()

      .flatMap(spellings)
      .flatMap((value) => occurrences(text, value));
    return [...known, ...shaped].sort((a, b) => a.from - b.from);
  }

  async function redact(text: string): Promise<string> {
    let redacted = "";
    let at = 0;
    for (const { from, to } of await find(text)) {
      if (from >= at) redacted += `${text.slice(at, from)}[redacted]`;
      // Some rules mark only the start of what they match, so the rest of the word goes too.
      at = Math.max(at, to + (/^[\w+/=.-]*/.exec(text.slice(to, to + 4096))?.[0].length ?? 0));
    }
    return redacted + text.slice(at);
  }

  return { find, redact };
}

function occurrences(text: string, value: string): Secret[] {
  const found: Secret[] = [];
  for (let from = text.indexOf(value); from >= 0; from = text.indexOf(value, from + value.length)) {
    found.push({ from, to: from + value.length, kind: "one of this run's own credentials", ours: true });
  }
  return found;
}

/** The same JSON value with every string redacted. */
export async function redactAll<T>(scanner: Scanner, value: T): Promise<T> {
  const strings = new Set<string>();
  const json = JSON.stringify(value, (_, each) => (typeof each === "string" && strings.add(each) ? each : each));
  if ((await scanner.find([...strings].join("\n"))).length === 0) return value;
  const redacted = new Map<string, string>();
  for (const text of strings) redacted.set(text, await scanner.redact(text));
  return JSON.parse(json, (_, each) => (typeof each === "string" ? redacted.get(each) : each));
}
