/** Where a run says what it is doing. Everything written here passes the secret scan on its way out. */
export interface Log {
  /** For whoever is watching, and for the full log. */
  say(text: string): void;
  /** For the full log alone. */
  detail(text: string): void;
}

const LONGEST_LINE = 1 << 20;
const MOST_LINES = 1_000_000;

/**
 * Turns pieces of output into whole lines. An endless line is cut, so that memory stays flat, and so is an endless run
 * of lines, which would keep the host too busy to renew its lease.
 */
export function lineSplitter(onLine: (line: string) => void): { write(text: string): void; end(): void } {
  let partial = "";
  let lines = 0;
  return {
    write(text: string): void {
      if (lines > MOST_LINES) return;
      const pieces = text.split("\n");
      for (const [at, piece] of pieces.entries()) {
        if (partial.length < LONGEST_LINE) partial += piece;
        if (at === pieces.length - 1) break;
        onLine(partial.endsWith("\r") ? partial.slice(0, -1) : partial);
        partial = "";
      }
      lines += pieces.length - 1;
      if (lines > MOST_LINES) partial = "[The rest was dropped: too much output]";
    },
    end(): void {
      if (partial) onLine(partial);
      partial = "";
    },
  };
}
