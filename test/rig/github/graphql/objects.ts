import { found, Refusal, Unimplemented } from "../errors.ts";
import type { GitObject } from "../git/repository.ts";
import { demand, type State } from "../state.ts";
import type { Json } from "../types.ts";
import { connection } from "./connection.ts";
import { pullConnection } from "./items.ts";

const TEXT_LIMIT = 512_000;

/** The repository's git fields. All of one query's lookups see the same refs. */
export function gitFields(state: State) {
  const { repository } = state;
  let snapshot: Map<string, string> | undefined;

  function refs() {
    demand(state, "read", "contents");
    snapshot ??= repository.refs();
    return snapshot;
  }

  function qualify(name: string) {
    const candidates = name === "HEAD" ? [`refs/heads/${repository.defaultBranch}`] : [name, `refs/heads/${name}`];
    return [...candidates, `refs/tags/${name}`].find((candidate) => refs().has(candidate));
  }

  function refView(ref: string, prefix = /^refs\/[^/]+\//.exec(ref)?.[0] ?? "refs/") {
    const pulls = () => state.pulls.filter((pull) => !pull.fork && `refs/heads/${pull.head}` === ref);
    return {
      id: `REF_${ref}`,
      prefix,
      name: ref.slice(prefix.length),
      target: () => objectView(state, found(repository.object(found(refs().get(ref))))),
      refUpdateRule: state.settings.protectedSignedBranches?.includes(ref.slice(prefix.length))
        ? { requiresSignatures: true }
        : null,
      associatedPullRequests: (args: Json) => pullConnection(state, pulls(), args),
    };
  }

  function ref({ qualifiedName }: Json) {
    const name = qualify(qualifiedName);
    return name ? refView(name) : null;
  }

  return {
    ref,
    defaultBranchRef: () => ref({ qualifiedName: "HEAD" }),
    refs(args: Json) {
      const { refPrefix, query } = args;
      if (!refPrefix.endsWith("/")) throw new Refusal(422, "`refPrefix` must end with a '/'.");
      const names = [...refs().keys()].filter((name) => name.startsWith(refPrefix));
      const matching = names.filter((name) => name.slice(refPrefix.length).includes(query ?? ""));
      return connection(matching, args, (name) => refView(name, refPrefix));
    },
    object({ expression, oid }: Json) {
      // By SHA where possible, since those lookups are cached.
      const pinned = `${oid ?? expression}`.replace(/^[^:]+/, (name) => refs().get(qualify(name) ?? "") ?? name);
      const object = repository.object(pinned);
      return object ? objectView(state, object) : null;
    },
  };
}

function objectView(state: State, { oid, type, content }: GitObject): object {
  if (type === "tree") return { __typename: "Tree", oid, entries: () => entriesOf(state, oid) };
  if (type === "blob") {
    const isBinary = content.subarray(0, 8000).includes(0);
    const text = isBinary ? null : content.toString("utf8", 0, TEXT_LIMIT);
    const isTruncated = !isBinary && content.length > TEXT_LIMIT;
    return { __typename: "Blob", oid, byteSize: content.length, isBinary, isTruncated, text };
  }
  if (type !== "commit") throw new Unimplemented(`${type} objects`);
  const text = content.toString();
  return {
    __typename: "Commit",
    oid,
    message: text.slice(text.indexOf("\n\n") + 2).trimEnd(),
    tree: { oid: /^tree (\w+)/.exec(text)?.[1] },
    history(args: Json) {
      const lines = state.repository.git(["log", "--format=%H %ct", oid, "--", ...(args.path ? [args.path] : [])]);
      return connection([...lines.matchAll(/(\w+) (\d+)/g)], args, ([, sha, seconds]) => ({
        oid: sha,
        committedDate: new Date(Number(seconds) * 1000).toISOString().replace(".000", ""),
      }));
    },
    file({ path }: Json) {
      const entry = found(state.repository.object(`${oid}:${path}`), `Could not resolve file for path '${path}'.`);
      return { path, name: path.split("/").at(-1), oid: entry.oid, type: entry.type, object: objectView(state, entry) };
    },
  };
}

function entriesOf(state: State, tree: string) {
  const rows = state.repository.git(["ls-tree", "-z", tree]).matchAll(/\d+ (\w+) (\w+)\t([^\0]+)\0/g);
  return [...rows].map(([, type, oid = "", name]) => ({
    name,
    type,
    oid,
    object: () => (type === "commit" ? null : objectView(state, found(state.repository.object(oid)))),
  }));
}
