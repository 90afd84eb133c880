import * as z from "zod";
import { Contract } from "./schema.ts";

type Json = z.core.JSONSchema.BaseSchema;

/**
 * The contract as editors should check it. Zod describes only the long forms, so each part of the schema is asked what
 * else it takes; a new key then needs nothing here. Rules across keys are left to `nightloop validate`.
 */
export function contractJsonSchema(): Json {
  const json = z.toJSONSchema(Contract, { target: "draft-7", io: "input", override: loosen });
  return { title: "nightloop contract", ...json };
}

function loosen({ zodSchema: schema, jsonSchema: json }: { zodSchema: z.core.$ZodTypes; jsonSchema: Json }): void {
  const { def } = schema._zod;
  if (def.type === "object") {
    const keys = Object.entries(def.shape);
    json.required = keys.filter(([, value]) => !z.safeParse(value, undefined).success).map(([key]) => key);
  }
  if (def.type !== "pipe") return;
  const first = (def.in as z.core.$ZodTypes)._zod.def;
  if (first.type === "unknown") Object.assign(json, knownKeys(schema));
  if (first.type !== "transform") return;
  const { default: usual, ...long } = json;
  const others = shortForms(long, (value) => z.parse(def.in, value));
  for (const key of Object.keys(json)) delete json[key];
  Object.assign(
    json,
    others.length > 0 ? { anyOf: [long, ...others] } : long,
    usual !== undefined && { default: usual },
  );
}

/** What a preprocessing step turns into the long form, found by trying it on samples. */
function shortForms(long: Json, convert: (value: unknown) => unknown): Json[] {
  const word = convert("A");
  const forms = [
    Array.isArray(word) && long.items,
    typeof word === "object" && long.properties?.[Object.keys(word ?? {})[0] ?? ""],
    word === "a" && long.enum && { type: "string", pattern: `^(${long.enum.map(inAnyCase).join("|")})$` },
    long.type && convert("1") === 1 && { type: "string", pattern: String.raw`^\d+(\.\d+)?$` },
    long.type && convert(1) === "1" && { type: "number" },
    convert(true) !== true && !Array.isArray(word) && { type: "boolean" },
  ];
  return forms.filter((form) => form) as Json[];
}

function inAnyCase(word: unknown): string {
  return String(word).replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}

/** A value that is parsed by hand still names its keys when it meets a strange one. */
function knownKeys(schema: z.core.$ZodType): Json {
  const issue = z.safeParse(schema, { " ": true }).error?.issues.find(({ code }) => code === "unrecognized_keys");
  if (!issue) return {};
  const properties = Object.fromEntries(issue.message.split(" ").map((key) => [key, {}]));
  return { anyOf: [{ type: "object", properties, additionalProperties: false }, { not: { type: "object" } }] };
}
