import picomatch from "picomatch";

export type Matcher = (path: string) => boolean;

// Parentheses are literal, as in `app/(auth)`, and the `s` flag lets `**` cross a newline in a file's name.
export function glob(pattern: string): Matcher {
  return picomatch(pattern.replace(/(?<!\\)[()|]/g, "\\$&"), {
    dot: true,
    nonegate: true,
    noextglob: true,
    flags: "s",
  });
}

/** A user's globs: `!` excludes, and a bare folder means all beneath it. */
export function matcher(patterns: readonly string[]): Matcher {
  const compile = (pattern: string): Matcher[] =>
    /\*[^/]*$/.test(pattern) ? [glob(pattern)] : [glob(pattern), glob(`${pattern}/**`)];
  const included = patterns.filter((pattern) => !pattern.startsWith("!")).flatMap(compile);
  // An excluded folder takes its contents with it, however it was matched.
  const excluded = patterns
    .filter((pattern) => pattern.startsWith("!"))
    .flatMap((pattern) => [glob(pattern.slice(1)), glob(`${pattern.slice(1)}/**`)]);
  return (path) => included.some((matches) => matches(path)) && !excluded.some((matches) => matches(path));
}

/** One of the kinds in files.ts. Names are matched apart from folders, which is many times faster on large trees. */
export function kind(...lists: readonly string[][]): Matcher {
  const anyOf = (patterns: string[]): RegExp =>
    new RegExp(patterns.map((pattern) => picomatch.makeRe(pattern, { dot: true }).source).join("|") || "(?!)", "s");
  let byName: RegExp | undefined;
  let byPath: RegExp | undefined;
  return (path) => {
    byName ??= anyOf(lists.flat().filter((pattern) => !pattern.includes("/")));
    byPath ??= anyOf(lists.flat().filter((pattern) => pattern.includes("/")));
    return byName.test(path.slice(path.lastIndexOf("/") + 1)) || byPath.test(path);
  };
}
