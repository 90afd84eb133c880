import { lineSplitter } from "../task/log.ts";
import { STARTED } from "./inside/protocol.ts";

const BYTES_KEPT = 2_000_000;

type Stream = "stdout" | "stderr";
export type OnLine = (line: string, stream: Stream) => void;

/** What one job prints. */
export class Transcript {
  /** Said on the stream and not in a file, which the command could delete to pass its failure off as ours. */
  began = false;
  /** Reused, since kept strings outlive the quick collections, and a flood of them would swell the heap. */
  readonly #kept = Buffer.alloc(2 * BYTES_KEPT);
  #length = 0;
  readonly #lines: Record<Stream, ReturnType<typeof lineSplitter>>;

  constructor(onLine: OnLine) {
    this.#lines = {
      stdout: lineSplitter((line) => onLine(line, "stdout")),
      stderr: lineSplitter((line) => onLine(line, "stderr")),
    };
  }

  /** The end of both streams, as they came. */
  get output(): string {
    return this.#kept.toString("utf8", 0, this.#length);
  }

  write(piece: string, stream: Stream): void {
    const text = this.began ? piece : piece.replace(STARTED, "");
    this.began ||= text !== piece;
    if (this.#length + Buffer.byteLength(text) > this.#kept.length)
      this.#length = this.#kept.copy(this.#kept, 0, Math.max(0, this.#length - BYTES_KEPT), this.#length);
    this.#length += this.#kept.write(text, this.#length);
    this.#lines[stream].write(text);
  }

  end(): void {
    this.#lines.stdout.end();
    this.#lines.stderr.end();
  }
}
