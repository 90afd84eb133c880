import { randomUUID } from "node:crypto";
import { chownSync, constants, openSync, unlinkSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { mustRun } from "../host.ts";
import type { User } from "../user.ts";

export type Pipe = { reader: Socket; writer: number };

/** Real pipes for stdout and stderr. Node would give a child sockets, on which `echo > /dev/stderr` fails. */
export async function outputPipes(folder: string, user: User): Promise<[Pipe, Pipe]> {
  const paths = [join(folder, randomUUID()), join(folder, randomUUID())] as const;
  await mustRun("mkfifo", ["-m", "600", ...paths]);
  return [openPipe(paths[0], user), openPipe(paths[1], user)];
}

function openPipe(path: string, user: User): Pipe {
  if (user.standIn) chownSync(path, user.uid, user.gid);
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  unlinkSync(path);
  return { reader: new Socket({ fd, readable: true, writable: false }), writer };
}
