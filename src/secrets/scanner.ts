import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { spellings } from "../task/spellings.ts";
import { privateKeysIn } from "./private-keys.ts";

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

/** secretlint's time is quadratic in what it finds, and it indexes every line, so it reads a window at a time. */
const WINDOW = 64_000;
/** On each side of a window: more than any rule looks behind, and more than the longest thing one matches. */
const MARGIN = { before: 300, after: 11_000 };

/** What has a credential's shape and begins in the window at `start`. */
async function shapesFrom(text: string, start: number): Promise<Secret[]> {
  const first = Math.max(0, start - MARGIN.before);
  // Without the newline secretlint would drop a byte order mark, and every range would be out by one.
  const content = `\n${text.slice(first, start + WINDOW + MARGIN.after)}`;
  const { messages } = await lintSource({
    source: { content, filePath: "text", contentType: "text" },
    options: { noPhysicFilePath: true, config: { rules: RULES } },
  });
  const isSample = ({ ruleId, range }: (typeof messages)[number]): boolean =>
    /basicauth|connection-string/.test(ruleId) && SAMPLE_HOST.test(content.slice(...range));
  return messages
    .filter((message) => !isSample(message))
    .map(({ range: [from, to], messageId: kind }) => ({
      from: first + from - 1,
      to: first + to - 1,
      kind,
      ours: false,
    }))
    .filter(({ from }) => from >= start && from < start + WINDOW);
}

export function openScanner(ours: () => readonly string[]): Scanner {
  async function find(text: string): Promise<Secret[]> {
    const found = ours()
      .flatMap(spellings)
      .map((value) => occurrences(text, value));
    for (let start = 0; start < text.length; start += WINDOW) found.push(await shapesFrom(text, start));
    found.push(privateKeysIn(text).map((range) => ({ ...range, kind: "PrivateKey", ours: false })));
    return found.flat().sort((a, b) => a.from - b.from);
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
