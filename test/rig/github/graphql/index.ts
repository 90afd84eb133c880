import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import {
  buildSchema,
  type DocumentNode,
  executeSync,
  GraphQLError,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  getOperationAST,
  parse,
  validate,
} from "graphql";
import { Refusal, Unimplemented } from "../errors.ts";
import type { Exchange } from "../server.ts";
import type { State } from "../state.ts";
import type { Json } from "../types.ts";
import { checkLimits } from "./limits.ts";
import { root } from "./root.ts";

const ERROR_TYPES: Record<number, string> = { 403: "FORBIDDEN", 404: "NOT_FOUND" };

let schema: GraphQLSchema | undefined;

export function loadSchema() {
  if (schema) return schema;
  // Importing the package would also parse 6 MB of JSON, and it exports no path to this file.
  const modules = dirname(dirname(createRequire(import.meta.url).resolve("graphql")));
  const source = readFileSync(join(modules, "@octokit/graphql-schema/schema.graphql"), "utf8");
  schema = buildSchema(source, { assumeValid: true, noLocation: true });
  return schema;
}

export function graphqlExchange(state: State, body: Json): Exchange {
  const document = parseQuery(body.query);
  const operation = document instanceof GraphQLError ? undefined : getOperationAST(document, body.operationName);
  const write = operation?.operation === "mutation";
  const fields = operation?.selectionSet.selections.flatMap((field) => ("name" in field ? [field.name.value] : []));
  return {
    call: { kind: "graphql", summary: write ? `mutation ${fields?.join(" ")}` : "query", write, body, updates: [] },
    work: () => ({
      status: 200,
      body: document instanceof GraphQLError ? { errors: [document] } : run(state, document, body),
    }),
  };
}

function parseQuery(query: unknown) {
  try {
    return parse(`${query}`);
  } catch (error) {
    return error as GraphQLError;
  }
}

function run(state: State, document: DocumentNode, { variables, operationName }: Json) {
  const invalid = validate(loadSchema(), document);
  const refused = invalid.length ? invalid : checkLimits(document, operationName, variables ?? {});
  if (refused.length) return { errors: refused };

  const { data, errors } = executeSync({
    schema: loadSchema(),
    document,
    operationName,
    variableValues: variables,
    rootValue: root(state),
    fieldResolver: resolveStrictly,
  });
  return { data, errors: errors?.map(describe) };
}

/** A field that is missing, or an argument that its resolver never read, would otherwise pass for an answer. */
const resolveStrictly: GraphQLFieldResolver<Json, unknown> = (source, args, _context, info) => {
  const value = source[info.fieldName];
  if (value === undefined) throw new Unimplemented(`${info.parentType.name}.${info.fieldName}`);
  const given = info.fieldNodes[0]?.arguments;
  if (!given?.length) return typeof value === "function" ? value(args, info) : value;

  const unread = new Set<string | symbol>(given.map(({ name }) => name.value));
  const watched = new Proxy(args, {
    get(target, name) {
      unread.delete(name);
      return target[name];
    },
  });
  const result = typeof value === "function" ? value(watched, info) : value;
  if (unread.size) throw new Unimplemented(`${info.parentType.name}.${info.fieldName}(${[...unread].join(", ")})`);
  return result;
};

function describe(error: GraphQLError) {
  const cause = error.originalError;
  if (cause instanceof Refusal) return { type: ERROR_TYPES[cause.status] ?? "UNPROCESSABLE", ...error.toJSON() };
  // With no path it is the request's fault, such as a variable of the wrong type; with one it is the stand-in's.
  if (error.path) throw cause ?? error;
  return error.toJSON();
}
