export type Files = Record<string, string | Buffer>;

/** What the cases of one project share, and so can share an install. */
export type Project = {
  name: string;
  verify: string;
  setup?: string;
  /** A command that succeeds where the project's toolchain is installed. */
  needs?: string;
};

/** One change to put to the gate. A `task` goal starts with a red verify, and an `issues` goal with a green one. */
export type Case = {
  name: string;
  project: Project;
  goal: "task" | "issues";
  request: string;
  base: Files;
  head: Files;
};
