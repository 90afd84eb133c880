export interface ChangedFile {
  path: string;
  /** The path on the base, if the file was renamed. */
  from?: string;
  /** Absent for a new file. */
  before?: string;
  /** Absent for a deleted file. */
  after?: string;
  wasTest: boolean;
  isTest: boolean;
}

export interface Weakening {
  /** The first three park a pull request, so they are given only when certain. */
  kind:
    | "skipped"
    | "focused"
    | "emptied"
    | "test-removed"
    | "assertion-removed"
    | "assertion-changed"
    | "muffled"
    | "suppressed"
    | "tampering";
  path: string;
  /** On the head, unless the text says that it is on the base. */
  line: number;
  text: string;
}
