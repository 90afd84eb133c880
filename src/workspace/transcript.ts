import { lineSplitter } from "../task/log.ts";
import { STARTED } from "./inside/protocol.ts";

const OUTPUT_KEPT = 2_000_000;

type Stream = "stdout" | "stderr";
export type OnLine = (line: string, stream: Stream) => void;

/** What one job prints. */
export class Transcript {
  /** Said on the stream and not in a file, which the command could delete to pass its failure off as ours. */
  began = false;
  /** The end of both streams, as they came. */
  output = "";
  readonly #lines: Record<Stream, ReturnType<typeof lineSplitter>>;

  constructor(onLine: OnLine) {
    this.#lines = {
      stdout: lineSplitter((line) => onLine(line, "stdout")),
      stderr: lineSplitter((line) => onLine(line, "stderr")),
    };
  }

  write(piece: string, stream: Stream): void {
    const text = this.began ? piece : piece.replace(STARTED, "");
    this.began ||= text !== piece;
    if (this.output.length > 2 * OUTPUT_KEPT) this.output = this.output.slice(-OUTPUT_KEPT);
    this.output += text;
    this.#lines[stream].write(text);
  }

  end(): void {
    this.#lines.stdout.end();
    this.#lines.stderr.end();
  }
}
