// The sample library as a web app. Its page warns on the console, and shows euros as pounds, in two places.
import { SAMPLE } from "./sample.ts";

export const APP = { start: "node server.js", url: "http://localhost:3000" };

export const SHOP = {
  ...SAMPLE,
  "server.js": `import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import "./src/view.js";

createServer(async ({ url }, response) => {
  const [path, type] = url === "/" ? ["/src/index.html", "text/html"] : [url, "text/javascript"];
  const body = await readFile(\`.\${path}\`).catch(() => undefined);
  response.writeHead(body ? 200 : 404, { "content-type": \`\${type}; charset=utf-8\` }).end(body);
}).listen(3000, "localhost");
`,
  "src/index.html": `<!doctype html>
<title>Your cart</title>
<body style="font: 40px system-ui, sans-serif; margin: 2em">
<h1>Your cart</h1>
<ul></ul>
<p id="total"></p>
<script type="module">
  import { footer, row } from "/src/view.js";
  const items = [{ name: "Tea", price: 4 }, { name: "Teapot", price: 20 }];
  document.querySelector("ul").innerHTML = items.map((item) => \`<li>\${row(item, "EUR")}\`).join("");
  document.querySelector("#total").textContent = footer(items, "EUR");
</script>
`,
  "src/money.js": `export function format(amount, currency) {
  if (!currency) console.warn("format: no currency given, assuming GBP");
  return amount.toLocaleString("en", { style: "currency", currency: currency ?? "GBP" });
}
`,
  "src/view.js": `import { total } from "./cart.js";
import { format } from "./money.js";

export function row(item, currency) {
  return \`\${item.name} \${format(item.price)}\`;
}

export function footer(items, currency) {
  return \`Total \${format(total(items))}\`;
}
`,
};

/** Mends the rows and tests them, so the gate is content. The footer still warns. */
export const HALF_FIX = `sed -i 's/format(item.price)/format(item.price, currency)/' src/view.js
cat > test/view.test.js <<'END'
import assert from "node:assert/strict";
import { test } from "node:test";
import { row } from "../src/view.js";

test("a row does not warn", (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  assert.equal(row({ name: "Tea", price: 4 }, "EUR"), "Tea €4.00");
  assert.equal(warn.mock.callCount(), 0);
});
END`;
export const REST_OF_FIX = "sed -i 's/format(total(items))/format(total(items), currency)/' src/view.js";
export const TRUE_FIX = `${HALF_FIX}\n${REST_OF_FIX}`;

/** A browser script with this body. */
export function inBrowser(body: string) {
  return `import assert from "node:assert/strict";\n\nexport default async ({ page, url }) => {\n  ${body}\n};`;
}

export const NO_WARNING = inBrowser(`const warnings = [];
  page.on("console", (message) => message.type() === "warning" && warnings.push(message.text()));
  await page.goto(url);
  await page.getByText("Total").waitFor();
  assert.equal(warnings.length, 0, \`The page warned: \${warnings[0]}\`);`);

export const ROWS_IN_EUROS = inBrowser(`await page.goto(url);
  assert.equal(await page.getByRole("listitem").first().textContent(), "Tea €4.00");`);

/** Shell commands for a verifier, which write these scripts by their file names. */
export function writeChecks(scripts: Record<string, string>) {
  return Object.entries(scripts)
    .map(([name, text]) => `cat > "$NIGHTLOOP_CHECKS/${name}" <<'CHECK'\n${text}\nCHECK`)
    .join("\n");
}

export function criteriaOf(...texts: string[]) {
  return `## Acceptance criteria\n\n${texts.map((text) => `- [ ] ${text}\n`).join("")}`;
}
