import type { Weakening } from "./types.ts";

export interface Quote {
  /** Sticky. */
  open: RegExp;
  /** `$1` stands for the opening's first group. An opening bracket there stands for its partner. */
  close: string;
  raw?: boolean;
  multiline?: boolean;
  /** Opens code within the string, up to the matching brace. */
  embeds?: string;
  /** The text starts on the next line. */
  heredoc?: boolean;
}

export interface Syntax {
  /** Sticky, like `word`. */
  comment: RegExp;
  word: RegExp;
  quotes: Quote[];
  regexLiterals?: boolean;
  /** What ends a statement, besides a semicolon. */
  layout: "lines" | "braces" | "indents" | "keywords";
  /** Tested on the few tokens before a brace: it opens a block, or it opens data. */
  block?: RegExp;
  data?: RegExp;
  /** A keyword whose next brace opens a block. */
  opener?: RegExp;
  /** `if (…)` may be followed by one statement with no braces. */
  bareBodies?: boolean;
  arrows?: boolean;
  /** Tokens that are a matter of style. */
  noise?: RegExp;
}

/** Something that is a finding when a change adds it. */
export interface Sign {
  kind: Weakening["kind"];
  /** `load` is source that runs on import; `existing` is test code that governs a test from the base. */
  where: ("source" | "load" | "tests" | "existing")[];
  pattern: RegExp;
  /** The first statement of its block must match too. */
  body?: RegExp;
  /** Completes a sentence whose subject is the code. */
  does: string;
}

/** Patterns see a statement as `Statement.text` spells it, and never match from inside a string. */
export interface Language {
  files: RegExp;
  syntax: Syntax;
  /** File names that runners look for. */
  collected: RegExp;
  /** Runners also take any file in a test folder. */
  collectsFolders?: boolean;
  /** Starts test code within a source file. */
  inline?: RegExp;
  /** A test or a suite. The first group is its name; with none, its title is the call's first argument. */
  test: RegExp;
  /** Defines another name for the test function. */
  alias?: RegExp;
  /** A class or module, and one whose tests runners are sure to collect. */
  group?: RegExp;
  collectedGroup?: RegExp;
  /** A second test of the same name replaces the first. */
  redefines?: boolean;
  hook?: RegExp;
  /** A skip on a test's heading, as a statement within it or its file, and as a comment. */
  skipMark?: RegExp;
  skipCall?: RegExp;
  skipComment?: RegExp;
  /** Imports a runner whose skip call only prints a line and carries on. */
  softSkips?: RegExp;
  focus?: RegExp;
  assertion: RegExp;
  /** Fails outright, so the condition around it is the assertion. */
  fails: RegExp;
  /** Where an assertion's message starts: the call, and how many arguments come first. */
  messages: [call: RegExp, after: number][];
  /** Rewrites that make equivalent assertions read alike. */
  synonyms?: [RegExp, string][];
  plan?: RegExp;
  /** Defines a function. The first group that matched is the name; below, it holds the names. */
  defines: RegExp;
  assigns: RegExp;
  binds: RegExp;
  imports: RegExp;
  mocks?: RegExp;
  readsText: RegExp;
  /** Comments or attributes that turn a check off for one line, and for more. */
  suppressLine: RegExp;
  suppressWide?: RegExp;
  signs: Sign[];
}
