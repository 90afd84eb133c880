import { makeCommit } from "../git/commits.ts";
import type { Remote } from "../git/remote.ts";
import type { Repository } from "../git/repository.ts";
import { listTree, readBlobs } from "../git/trees.ts";
import { Notes, RECORD_VERSION, type TaskRecord } from "../task/record.ts";
import type { Sha } from "../task/task.ts";
import { parseStored } from "./stored.ts";

const NOTES = "notes.json";

/** The commit has no parent and holds the work only as a patch, so GitHub finds no workflow file in it to refuse. */
export function writeRecord(repository: Repository, { files, ...notes }: TaskRecord): Promise<Sha> {
  const writes = [
    { path: NOTES, content: JSON.stringify({ version: RECORD_VERSION, ...notes }, null, 1) },
    ...Object.entries(files).map(([path, content]) => ({ path, content })),
  ];
  return makeCommit(repository, {
    parents: [],
    message: "nightloop checkpoint and evidence\n",
    at: Date.now(),
    writes,
  });
}

export async function readRecord(remote: Remote, id: string, commit: Sha): Promise<TaskRecord> {
  await remote.fetchCommits([commit]);
  const entries = [...(await listTree(remote.repository, commit))];
  const contents = await readBlobs(
    remote.repository,
    entries.map(([, entry]) => entry.blob),
  );
  const { [NOTES]: file, ...files } = Object.fromEntries(entries.map(([path], at) => [path, contents[at] as Buffer]));
  const remedy = "Close the task's pull request, or remove its issue's label, to give it up.";
  const { version: _, ...notes } = parseStored(Notes, RECORD_VERSION, file, {
    what: `The checkpoint of ${id}`,
    remedy,
  });
  return { ...notes, files };
}
