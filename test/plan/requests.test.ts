import { expect, test } from "vitest";
import { readComment } from "../../src/plan/requests.ts";
import type { Ledger } from "../../src/task/ledger.ts";
import type { Task } from "../../src/task/task.ts";
import { ledgerOf, planFor, SHA, said, settled } from "./facts.ts";

const PAUSED = { goals: { backlog: { paused: { by: "ann" } } } };

function answerOn(task: Task, bodies: string[], more: Partial<Ledger> = {}) {
  const comments = bodies.map((body, at) => said(body, at + 1));
  const [step] = planFor({}, ledgerOf({ tasks: [task], ...more }), { comments }).steps;
  return step?.kind === "answer" ? step.answer : undefined;
}

test.each([
  ["/nightloop revise .gitignore needs dist", "revise", ".gitignore needs dist"],
  ["/Nightloop Resume: use pence\r\nplease", "resume", expect.stringMatching(/^use pence\r?\nplease$/)],
  ["/nightloop pause.", "pause", ""],
  ["/nightloop merge", "unknown", ""],
  ["> /nightloop pause", "reply", "> /nightloop pause"],
  ["/nightloop-scope is wrong", "reply", "/nightloop-scope is wrong"],
])("%j is read as %s", (body, kind, text) => {
  expect(readComment(said(body))).toMatchObject({ kind, text });
});

test.each([
  ["/nightloop resume", /nothing to resume/],
  ["/nightloop revise", /does not say what to change/],
  ["/nightloop merge", /not a command/],
])("%s on a ready pull request is answered, and starts no agent", (body, reply) => {
  expect(answerOn(settled(1, "ready"), [body])).toMatchObject({
    reply: expect.stringMatching(reply),
    attempt: undefined,
  });
});

test("requests that wait together make one attempt, in their order", () => {
  expect(answerOn(settled(1, "draft"), ["/nightloop revise One", "Chat", "/nightloop resume Two"])).toMatchObject({
    heard: ["comment-1", "comment-3"],
    attempt: { guidance: "ann wrote:\nOne\n\nann wrote:\nTwo", isRevision: true },
  });
});

test("a bare resume on a draft lifts a pause, or else tries again", () => {
  expect(answerOn(settled(1, "draft"), ["/nightloop resume"], PAUSED)).toMatchObject({
    pause: false,
    attempt: undefined,
  });
  expect(answerOn(settled(1, "draft"), ["/nightloop resume"])?.attempt?.guidance).toBe("ann asked you to try again.");
});

test.each([
  [PAUSED, /waits until the goal is resumed/],
  [{ spend: { "2027-01-04": { backlog: 50 } } }, /Not yet: Today's budget/],
])("a revision that cannot start yet says so", (more, reply) => {
  expect(answerOn(settled(1, "ready"), ["/nightloop revise It"], more)?.reply).toMatch(reply);
});

test("work under way hears a pause at once, and a revision only after its verdict", () => {
  const task = settled(1, "ready", undefined, { progress: { at: "judging", base: SHA, head: SHA } });
  expect(answerOn(task, ["/nightloop revise It", "/nightloop pause"])).toMatchObject({
    heard: ["comment-2"],
    pause: "ann",
  });
});

test("only blocked work resumes for a reply or a new contract", () => {
  const kinds = (["blocked", "verify-failed"] as const).map((reason) => [
    answerOn(settled(1, "parked", reason), ["Try pence."])?.attempt !== undefined,
    answerOn(settled(1, "parked", reason, { terms: "older" }), [])?.attempt !== undefined,
  ]);
  expect(kinds).toEqual([
    [true, true],
    [false, false],
  ]);
});

test("cleared work waits for the window, unless a person writes", () => {
  const ledger = ledgerOf({ tasks: [settled(1, "parked", "blocked", { terms: "older" })] });
  const terms = { window: { hours: "00:00-07:00" } };
  expect(planFor(terms, ledger)).toMatchObject({ steps: [], holds: [{ kind: "window" }] });
  expect(planFor(terms, ledger, { comments: [said("Go on.")] }).steps).toMatchObject([{ kind: "answer" }]);
});
