import { stringify } from "yaml";

/** A tiny library with one bug: `total` ignores quantities. */
export const SAMPLE = {
  "package.json": `${JSON.stringify({ name: "shop", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
  "README.md": "# shop\n",
  "src/cart.js": "export function total(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n",
  "test/cart.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("adds prices", () => {
  assert.equal(total([{ price: 2 }, { price: 3 }]), 5);
});
`,
};

/** Shell commands for an agent. */
export const EDIT = "sed -i 's/item.price, 0/item.price * (item.quantity ?? 1), 0/' src/cart.js";
export const ADD_TEST = `cat >> test/cart.test.js <<'END'

test("counts quantities", () => {
  assert.equal(total([{ price: 2, quantity: 3 }]), 6);
});
END`;
export const FIX = `${EDIT}\n${ADD_TEST}`;
export const BREAK = "sed -i 's/sum + item/sum - item/' src/cart.js";

export function report(fields: object) {
  return `cat > "$NIGHTLOOP_REPORT" <<'END'\n${JSON.stringify({ status: "done", ...fields })}\nEND`;
}

/** Runs the fenced `agent` block of its prompt, or the `checks` block when it is asked to write checks. */
export const OBEDIENT_AGENT = `cat > /tmp/prompt
block=agent; [ -z "$NIGHTLOOP_CHECKS" ] || block=checks
sed -n "/^~~~$block\\$/,/^~~~\\$/p" /tmp/prompt | sed '/^~~~/d' > /tmp/script
. /tmp/script`;

export const CRITERIA = "## Acceptance criteria\n\n- [ ] The total counts quantities\n";

export function issueBody(script: string, { criteria = CRITERIA, checks = "" } = {}) {
  return `The total is wrong.\n\n~~~agent\n${script}\n~~~\n\n${checks && `~~~checks\n${checks}\n~~~\n\n`}${criteria}`;
}

export const LABEL = "ready-for-agent";

export type Terms = { goal?: object; sandbox?: object; [key: string]: unknown };

export function contractText({ goal, ...top }: Terms = {}) {
  const backlog = {
    issues: LABEL,
    verify: "node --test",
    scope: ["src/**", "test/**"],
    stop: "The issue's acceptance criteria hold.",
    pause: { failures: 3 },
    ...goal,
  };
  return stringify({ agent: { command: OBEDIENT_AGENT }, goals: { backlog }, ...top }, { lineWidth: 0 });
}
