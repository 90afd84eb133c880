import type { Repository } from "./repository.ts";

type Content = string | Buffer;

/** Null deletes. For a symlink (120000) the content is its target, and for a submodule (160000) its SHA. */
export type Files = Record<string, Content | { content: Content; mode: "100755" | "120000" | "160000" } | null>;

type Change = { ref: string; parent?: string; files: Files; by: string; message: string };

/** fast-import needs no work tree and takes one process, however many files there are. */
export function commitFiles(repository: Repository, { ref, parent, files, by, message }: Change) {
  const data = (content: Content) => [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
  const stream = [
    `commit ${ref}\nmark :1\ncommitter ${by} <${by}@example.com> now\n`,
    ...data(`${message}\n`),
    parent ? `from ${parent}\n` : "",
    ...Object.entries(files).flatMap(([path, file]) => {
      const name = `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
      if (file === null) return [`D ${name}\n`];
      const { mode, content } =
        typeof file === "string" || Buffer.isBuffer(file) ? { mode: "100644", content: file } : file;
      return mode === "160000" ? [`M ${mode} ${content} ${name}\n`] : [`M ${mode} inline ${name}\n`, ...data(content)];
    }),
    "\nget-mark :1\n",
  ];
  const input = Buffer.concat(stream.map((part) => (typeof part === "string" ? Buffer.from(part) : part)));
  return repository.git(["fast-import", "--quiet", "--date-format=now"], { input });
}
