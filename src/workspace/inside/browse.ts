import { existsSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Page } from "playwright-core";
import { messageOf } from "../../task/fault.ts";
import { clip } from "../../task/words.ts";
import { BROWSER, SCREENSHOT, SEEN, type Seen } from "./protocol.ts";

const NAMES = ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser"];
const MOST_NOTED = 50;
/** A script that waits for something absent is how a check fails on the base, so that must not take long. */
const ACTION_TIMEOUT_MS = 10_000;

export function findBrowser(): string | undefined {
  const folders = (process.env.PATH ?? "").split(":");
  return NAMES.flatMap((name) => folders.map((folder) => `${folder}/${name}`)).find((path) => existsSync(path));
}

async function openPage(url: string | undefined): Promise<Page> {
  const executablePath = findBrowser();
  if (!executablePath) throw new Error(`None of ${NAMES.join(", ")} is on PATH.`);
  const { chromium }: typeof import("playwright-core") = createRequire(`${BROWSER}/`)("./index.js");
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--no-zygote"] });
  return (await browser.newContext({ baseURL: url, ignoreHTTPSErrors: true })).newPage();
}

/** The stack, with only the script's own frames. */
function ownFrames({ stack, message }: Error): string {
  const others = /^\s+at .*(inside\.mjs|node:internal|nightloop\/browser).*\n?/gm;
  return (stack ?? message).replace(others, "").replace(/file:\/\/\/nightloop\/\w+\//g, "");
}

/** Runs one `<n>.mjs` on a new page, and leaves what the browser saw whether it passes or not. */
export async function browse(script: string): Promise<number> {
  const { NIGHTLOOP_SEEN: out, NIGHTLOOP_APP_URL } = process.env;
  const url = NIGHTLOOP_APP_URL || undefined;
  const seen: Seen = { console: [], failedRequests: [] };
  const note = (list: string[], text: string): unknown => list.length < MOST_NOTED && list.push(clip(text, 1000));
  const page = await openPage(url).catch(
    (error) => void console.error(`The browser did not start: ${messageOf(error)}`),
  );
  if (!page) {
    writeFileSync(`${out}/${SEEN}`, JSON.stringify({ ...seen, unstarted: "browser" } satisfies Seen));
    return 1;
  }
  page.setDefaultTimeout(ACTION_TIMEOUT_MS);
  page.setDefaultNavigationTimeout(60_000);
  // Chrome asks for a favicon by itself, and its absence is nobody's bug.
  const isFavicon = (address: string): boolean => address.endsWith("/favicon.ico");
  page.on(
    "console",
    (message) =>
      /error|warning|assert/.test(message.type()) &&
      !isFavicon(message.location().url) &&
      note(seen.console, `${message.type()}: ${message.text()}`),
  );
  page.on("pageerror", (error) => note(seen.console, `uncaught: ${error.message}`));
  page.on("requestfailed", (request) =>
    note(seen.failedRequests, `${request.method()} ${request.url()}: ${request.failure()?.errorText}`),
  );
  page.on(
    "response",
    (reply) =>
      reply.status() >= 400 &&
      !isFavicon(reply.url()) &&
      note(seen.failedRequests, `${reply.request().method()} ${reply.url()}: ${reply.status()}`),
  );

  // A throw inside one of the script's listeners is its failure too.
  const thrownElsewhere = new Promise((_, reject) => process.on("uncaughtException", reject));
  const run = async (): Promise<unknown> => (await import(script)).default({ page, url });
  const code = await Promise.race([run(), thrownElsewhere]).then(
    () => 0,
    (error) => {
      console.error(error instanceof Error ? ownFrames(error) : error);
      return 1;
    },
  );
  if (page.url() !== "about:blank") await page.screenshot({ path: `${out}/${SCREENSHOT}` }).catch(() => {});
  writeFileSync(`${out}/${SEEN}`, JSON.stringify(seen));
  return code;
}
