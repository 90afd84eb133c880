import { spawn } from "node:child_process";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { followBranches } from "../pulls.ts";
import type { Exchange, Incoming } from "../server.ts";
import { accepts, FULL_NAME, may, type State, sameName } from "../state.ts";
import type { Call, Reply } from "../types.ts";
import { parsePush, rejectPush } from "./protocol.ts";
import { checkPush } from "./rules.ts";

// curl silently resends a request that dies on a reused connection, which would undo a lost reply.
const NO_REUSE = { connection: "close" };

export function gitExchange(state: State, incoming: Incoming): Exchange {
  const { url, method, body } = incoming;
  const [, name = "", route = ""] = /^\/([^/]+\/[^/]+?)(?:\.git)?(\/.*)$/.exec(url.pathname) ?? [];
  const pushing = route === "/git-receive-pack" || url.searchParams.get("service") === "git-receive-pack";
  const refusal = refuse(state, incoming, name, pushing);
  if (refusal) return { work: () => ({ ...refusal, headers: { ...refusal.headers, ...NO_REUSE } }) };

  const work = () => backend(state, incoming, route);
  if (!pushing) {
    const kind = method === "GET" ? "fetch" : /command=fetch|want /.test(body.toString()) ? "pack" : undefined;
    return { call: kind && { kind, summary: kind, write: false, body: {}, updates: [] }, work };
  }

  const push = parsePush(body);
  const { updates } = push;
  // The advertisement, or the empty probe that git sends ahead of a large push.
  if (updates.length === 0) return { work };
  const summary = `push ${updates.map(({ ref }) => ref).join(" ")}`;
  const call: Call = { kind: "push", summary, write: true, body: {}, updates, accepted: false };
  return {
    call,
    async work() {
      const rejections = checkPush(state, push);
      if (rejections.size > 0) {
        const headers = { "content-type": "application/x-git-receive-pack-result", ...NO_REUSE };
        return { status: 200, headers, body: rejectPush(push, rejections) };
      }
      const reply = await work();
      call.accepted = updates.every(({ ref }) => reply.body.includes(`ok ${ref}\n`));
      if (updates.some(({ ref }) => ref.startsWith("refs/heads/"))) followBranches(state, state.settings.login);
      return reply;
    },
  };
}

function refuse(state: State, { headers }: Incoming, name: string, pushing: boolean): Reply | undefined {
  const basic = /^basic (.+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
  if (
    !Buffer.from(basic, "base64")
      .toString()
      .split(":")
      .some((token) => accepts(state, token))
  ) {
    const body = "Invalid username or token. Password authentication is not supported for Git operations.";
    return { status: 401, headers: { "www-authenticate": 'Basic realm="GitHub"' }, body };
  }
  if (!sameName(name, FULL_NAME) || !may(state, "read", "contents"))
    return { status: 404, body: "Repository not found." };
  if (pushing && !may(state, "write", "contents")) {
    return { status: 403, body: `Permission to ${FULL_NAME}.git denied to ${state.settings.login}.` };
  }
  return undefined;
}

async function backend({ repository }: State, { method, url, headers, body }: Incoming, route: string) {
  const child = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      ...repository.env,
      GIT_PROJECT_ROOT: repository.path,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: `${headers["git-protocol"] ?? ""}`,
      PATH_INFO: route,
      QUERY_STRING: url.search.slice(1),
      REQUEST_METHOD: method,
      CONTENT_TYPE: headers["content-type"] ?? "",
    },
  });
  // The backend may answer without reading everything.
  child.stdin.on("error", () => {}).end(body);
  const [output] = await Promise.all([buffer(child.stdout), once(child, "close")]);
  const end = output.indexOf("\r\n\r\n");
  const lines = output.toString("utf8", 0, end).split("\r\n");
  const { Status = "200", ...fields } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers: { ...fields, ...NO_REUSE }, body: output.subarray(end + 4) };
}
