import { constants } from "node:fs";
import { open } from "node:fs/promises";
import type * as z from "zod";

export type Output = { kind: "read"; content: Buffer } | { kind: "absent" } | { kind: "refused"; why: string };

/** Reads what a sandbox left: only a regular file, only up to a size, and never through a link. */
export async function readOutput(path: string, mostBytes: number): Promise<Output> {
  // Without O_NONBLOCK, opening a FIFO would wait for ever.
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
    (error: NodeJS.ErrnoException) => error,
  );
  if (file instanceof Error)
    return file.code === "ENOENT" ? { kind: "absent" } : { kind: "refused", why: "is not a readable regular file" };
  try {
    const stats = await file.stat();
    if (!stats.isFile()) return { kind: "refused", why: "is not a regular file" };
    if (stats.size > mostBytes) return { kind: "refused", why: `is over ${mostBytes} bytes` };
    const { buffer, bytesRead } = await file.read(Buffer.alloc(stats.size), 0, stats.size, 0);
    return { kind: "read", content: buffer.subarray(0, bytesRead) };
  } finally {
    await file.close();
  }
}

export type Parsed<T> = { kind: "read"; value: T } | Exclude<Output, { kind: "read" }>;

export async function readJson<T>(path: string, schema: z.ZodType<T>, mostBytes: number): Promise<Parsed<T>> {
  const output = await readOutput(path, mostBytes);
  if (output.kind !== "read") return output;
  try {
    const { data, error } = schema.safeParse(JSON.parse(new TextDecoder().decode(output.content)));
    if (!error) return { kind: "read", value: data };
    return {
      kind: "refused",
      why: `has the wrong shape (${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message})`,
    };
  } catch {
    return { kind: "refused", why: "is not valid JSON" };
  }
}
