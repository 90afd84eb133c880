import {
  type DocumentNode,
  type FieldNode,
  getOperationAST,
  Kind,
  type SelectionSetNode,
  valueFromASTUntyped,
} from "graphql";
import type { Json } from "../types.ts";

const NODE_LIMIT = 500_000;

/** GitHub's limits on what a query could return, whatever the repository holds. */
export function checkLimits(document: DocumentNode, operationName: string | undefined, given: Json) {
  const operation = getOperationAST(document, operationName);
  const errors: { type: string; message: string }[] = [];
  const variables = { ...given };
  for (const { variable, defaultValue } of operation?.variableDefinitions ?? []) {
    if (defaultValue) variables[variable.name.value] ??= valueFromASTUntyped(defaultValue);
  }

  function fieldsOf(set: SelectionSetNode | undefined): FieldNode[] {
    return (set?.selections ?? []).flatMap((selection) => {
      if (selection.kind === Kind.FIELD) return [selection];
      if (selection.kind === Kind.INLINE_FRAGMENT) return fieldsOf(selection.selectionSet);
      return document.definitions.flatMap((entry) =>
        entry.kind === Kind.FRAGMENT_DEFINITION && entry.name.value === selection.name.value
          ? fieldsOf(entry.selectionSet)
          : [],
      );
    });
  }

  function pageSize(field: FieldNode) {
    const connection = `the \`${field.name.value}\` connection`;
    const [bound, second] = (field.arguments ?? [])
      .map(({ name, value }) => ({ name: name.value, size: valueFromASTUntyped(value, variables) as number }))
      .filter(({ name, size }) => (name === "first" || name === "last") && typeof size === "number");
    const refuse = (type: string, message: string) => void errors.push({ type, message });
    if (!bound) {
      if (!fieldsOf(field.selectionSet).some(({ name }) => /^(nodes|edges)$/.test(name.value))) return undefined;
      const message = `You must provide a \`first\` or \`last\` value to properly paginate ${connection}.`;
      return refuse("MISSING_PAGINATION_BOUNDARIES", message);
    }
    const { name, size } = bound;
    if (second) {
      return refuse(
        "INVALID_PAGINATION",
        `Passing both \`first\` and \`last\` to paginate ${connection} is not supported.`,
      );
    }
    if (size < 1) return refuse("INVALID_PAGINATION", `\`${name}\` on ${connection} must be between 1 and 100.`);
    if (size <= 100) return size;
    const message = `Requesting ${size} records on ${connection} exceeds the \`${name}\` limit of 100 records.`;
    return refuse("EXCESSIVE_PAGINATION", message);
  }

  function count(set: SelectionSetNode | undefined): number {
    return fieldsOf(set).reduce((total, field) => {
      const size = pageSize(field);
      const within = count(field.selectionSet);
      return total + (size ? size * (1 + within) : within);
    }, 0);
  }

  const nodes = count(operation?.selectionSet);
  if (nodes > NODE_LIMIT) {
    const [asked, limit] = [nodes, NODE_LIMIT].map((number) => number.toLocaleString("en-US"));
    const message = `This query requests up to ${asked} possible nodes which exceeds the maximum limit of ${limit}.`;
    errors.push({ type: "MAX_NODE_LIMIT_EXCEEDED", message });
  }
  return errors;
}
