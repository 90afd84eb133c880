import type { Language } from "../language.ts";
import type { Spelt } from "../syntax/spell.ts";
import type { Statement } from "../syntax/statements.ts";
import type { Token } from "../syntax/tokens.ts";

/** One side of one file, as read. */
export interface Outline {
  path: string;
  source: string;
  language: Language;
  comments: Token[];
  /** Every statement, in order. */
  steps: Step[];
  root: Test;
  /** The root first, then each test or suite before those within it. */
  tests: Test[];
}

/** A statement in its place. */
export interface Step extends Statement {
  file: Outline;
  /** Its position in `file.steps`. */
  order: number;
  role: "test" | "group" | "hook" | "function" | "condition" | "loop" | "plain" | "other";
  name?: string;
  scope: Scope;
  scopes: Scope[];
  /** The test that it is in, or that it declares. */
  test: Test;
  isTestCode: boolean;
  /** The innermost thing that could keep it from running or from failing. */
  guard?: Guard;
  /** Nothing can reach it. */
  isDead: boolean;
  /** If it asserts, what it asserts, without its message. */
  claim?: string;
  /** It, or something within it, asserts or fails. */
  canFail: boolean;
}

export interface Scope {
  owner?: Step;
  /** The part of the owner's text that leads up to this block. */
  heading: Spelt;
  steps: Step[];
}

export interface Guard {
  kind: "condition" | "exit" | "loop" | "callback" | "swallow";
  step: Step;
  heading: Spelt;
  outer?: Guard;
}

export interface Skip {
  step?: Step;
  line: number;
  text: string;
  /** Empty if it always applies. */
  condition: string;
}

/** A test, a suite or a whole file. */
export interface Test {
  file: Outline;
  step?: Step;
  parent?: Test;
  children: Test[];
  name: string;
  /** Its own steps, without those of the tests within it. */
  steps: Step[];
  skips: Skip[];
  /** How sure a runner is to find it. It matters only whether this falls. */
  reach: number;
}
