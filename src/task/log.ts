/** Where a run says what it is doing. Everything written here passes the secret scan on its way out. */
export interface Log {
  /** For whoever is watching, and for the full log. */
  say(text: string): void;
  /** For the full log alone. */
  detail(text: string): void;
}

const LONGEST_LINE = 1 << 20;

/** Turns pieces of output into whole lines. An endless line is cut, so that memory stays flat. */
export function lineSplitter(onLine: (line: string) => void): { write(text: string): void; end(): void } {
  let partial = "";
  return {
    write(text: string): void {
      const pieces = text.split("\n");
      for (const [at, piece] of pieces.entries()) {
        if (partial.length < LONGEST_LINE) partial += piece;
        if (at === pieces.length - 1) break;
        onLine(partial.endsWith("\r") ? partial.slice(0, -1) : partial);
        partial = "";
      }
    },
    end(): void {
      if (partial) onLine(partial);
      partial = "";
    },
  };
}
