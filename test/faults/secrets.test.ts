import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { TaskLog } from "../../src/run/log.ts";
import { openScanner } from "../../src/secrets/scanner.ts";
import { folder } from "../rig/world.ts";

const scanner = openScanner(() => []);
const TOKEN = `ghp_${"aB3".repeat(12)}`;

const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
const KEYS = {
  RSA: rsa.export({ type: "pkcs1", format: "pem" }),
  encrypted: rsa.export({ type: "pkcs1", format: "pem", cipher: "aes-128-cbc", passphrase: "secret" }),
  Ed25519: generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }),
};

const numbered = (lines: string[]) => lines.map((line, at) => `${at + 1}\t${line}`);
const PRINTINGS: Record<string, (lines: string[]) => string[]> = {
  "as it is": (lines) => lines,
  "in colour": (lines) => lines.map((line) => `\x1b[32m${line}\x1b[0m`),
  "as source code": (lines) => lines.map((line) => `  "${line}\\n" +`),
  "among other lines": (lines) => lines.flatMap((line) => [line, "a test passed", "so did another"]),
  "numbered, in one event": (lines) => [JSON.stringify({ content: numbered(lines).join("\n") })],
  "cut short, in one event": (lines) => [JSON.stringify({ content: lines.slice(0, 6).join("\n") })],
};

describe.each(Object.entries(KEYS))("an %s private key", (_, pem) => {
  const lines = String(pem).trim().split("\n");
  const leaksIn = (text: string) => lines.filter((line) => /^[\w+/=]{8,}$/.test(line) && text.includes(line));

  test.each(Object.entries(PRINTINGS))("printed %s never reaches the log", async (_, print) => {
    for (const isSlow of [false, true]) {
      const shown: string[] = [];
      const log = new TaskLog(folder(), scanner, (line) => shown.push(line));
      for (const line of [...print(lines), "and so the work goes on"]) {
        log.say(`  | ${line}`);
        if (isSlow) await log.flush();
      }
      await log.flush();
      for (const text of [shown.join("\n"), readFileSync(log.path, "utf8")]) {
        expect(leaksIn(text)).toEqual([]);
        expect(text).toContain("and so the work goes on");
      }
    }
  });

  test.each(Object.entries(PRINTINGS))("printed %s is redacted from any text", async (_, print) => {
    expect(leaksIn(await scanner.redact(print(lines).join("\n")))).toEqual([]);
  });
});

test("code that only names a key's first line holds no secret", async () => {
  const [begin, end] = ["BEGIN", "END"].map((word) => `-----${word} PRIVATE KEY-----`);
  expect(
    await scanner.find(`const pem = "${begin}" + body + "${end}";\nconst id = "${"aB3cD4eF5gH6".repeat(6)}";`),
  ).toEqual([]);
  expect(await scanner.find(`${begin}\n${"X".repeat(64)}\n${end}`)).toEqual([]);
});

test("a token is found once, at its place, wherever it stands in a long text", async () => {
  const nearAnEdge = fc.tuple(fc.nat(3), fc.nat(60)).map(([edge, back]) => Math.max(1, edge * 64_000 - back));
  const property = fc.asyncProperty(nearAnEdge, fc.constantFrom(" ", "\ufeff"), async (from, filler) => {
    const found = await scanner.find(`${filler.repeat(from)}${TOKEN} and more`);
    expect(found).toMatchObject([{ from, to: from + TOKEN.length }]);
  });
  await fc.assert(property, { seed: 1 });
});
