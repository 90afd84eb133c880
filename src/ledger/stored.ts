import type * as z from "zod";
import { Fault, messageOf } from "../task/fault.ts";

/** Reads versioned JSON that a run stored. Guessing at a newer or damaged file could lose work, so both are faults. */
export function parseStored<T>(
  schema: z.ZodType<T>,
  version: number,
  file: Buffer | undefined,
  about: { what: string; remedy: string },
): T {
  const unreadable = (why: string): Fault =>
    new Fault(`${about.what} cannot be read: ${why}.`, { remedy: about.remedy });
  if (!file) throw unreadable("its file is missing");
  let json: { version?: unknown } | null;
  try {
    json = JSON.parse(file.toString());
  } catch (error) {
    throw unreadable(messageOf(error));
  }
  if (typeof json?.version === "number" && json.version > version) {
    throw new Fault(`${about.what} has format ${json.version}, and this nightloop reads up to ${version}.`, {
      remedy: "Update nightloop in every workflow that uses it.",
    });
  }
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw unreadable(`${issue?.path.join(".")}: ${issue?.message}`);
}
