export type Status = "passed" | "failed" | "skipped";

/** `name` is the leaf title, without timings, numbers, parameters or the suite and file before it. */
export type Test = { name: string; status: Status };

export type Tally = {
  runners: string[];
  passed: number;
  /** A file or package that did not load is not a test, so a failing run can have none. */
  failed: number;
  /** Skipped, todo, pending, ignored, expected to fail, deselected or filtered out. */
  skipped: number;
  /** Those that the output names. May be partial or empty, and a title can repeat. */
  tests: Test[];
  /** Every counted test is in `tests`; where assertions are counted, every test that made one. */
  named: boolean;
  /** Counts compare only within one unit. A sum of several units has the coarsest. */
  unit: "tests" | "assertions" | "packages" | "files";
};

/** The place where a run finished. `read` takes the text between the previous run and this place. */
export type Ending = { start: number; end: number; read: (body: string) => Tally | undefined };

/** A result line that may turn out not to be a test. */
export type Sighting = Test & {
  /** A `file` was counted by the runner as if it were a test. A `parent` is a suite, or a test with subtests. */
  kind?: "file" | "parent";
};
