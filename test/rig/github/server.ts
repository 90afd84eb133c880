import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { appReply } from "./app.ts";
import { found, Refusal, Unimplemented } from "./errors.ts";
import { gitExchange } from "./git/http.ts";
import { graphqlExchange } from "./graphql/index.ts";
import type { Interceptor } from "./intercept.ts";
import { followBranches } from "./pulls.ts";
import { restExchange } from "./rest/index.ts";
import { accepts, type State } from "./state.ts";
import type { Call, Json, Reply } from "./types.ts";

export type Incoming = { method: string; url: URL; headers: IncomingHttpHeaders; body: Buffer };

/** A request that is understood but not yet acted on. Steps of git's handshake have no `call`. */
export type Exchange = { call?: Call; work: () => Reply | Promise<Reply> };

const LOGS = { rest: "requests", graphql: "requests", push: "pushes", fetch: "fetches", pack: "fetches" } as const;

export async function serve(state: State, traps: Interceptor, request: IncomingMessage, response: ServerResponse) {
  const raw = await buffer(request).catch(() => undefined);
  if (!raw) return; // The client was killed while sending.
  state.clock.catchUp();
  const { method = "GET", headers } = request;
  const url = new URL(request.url ?? "/", state.url);

  try {
    const incoming = { method, url, headers, body: headers["content-encoding"] === "gzip" ? gunzipSync(raw) : raw };
    const { call, work } = /^\/[^/]+\/[^/]+\/(info\/refs|git-\w+-pack)$/.test(url.pathname)
      ? gitExchange(state, incoming)
      : apiExchange(state, incoming);
    if (!call) return send(response, await work());

    state[LOGS[call.kind]].push(call);
    const reply = await traps.run(call, async () => {
      try {
        return await work();
      } catch (error) {
        return explain(state, error);
      }
    });
    call.status = reply === "drop" ? "dropped" : reply.status;
    if (reply === "drop") response.destroy();
    else send(response, reply);
  } catch (error) {
    send(response, explain(state, error));
  }
}

function apiExchange(state: State, incoming: Incoming): Exchange {
  if (state.settings.enterprise) {
    const [, graphql, rest] = /^\/api(?:(\/graphql)|\/v3(\/(?!graphql).*))$/.exec(incoming.url.pathname) ?? [];
    incoming.url.pathname = found(graphql ?? rest);
  }
  const body = parseJson(incoming.body);
  const { call, work } =
    incoming.url.pathname === "/graphql" ? graphqlExchange(state, body) : restExchange(state, incoming, body);
  return {
    call,
    work() {
      const token = /^(?:token|bearer) (.+)$/i.exec(incoming.headers.authorization ?? "")?.[1];
      const signIn = appReply(state, incoming.url.pathname, token);
      if (signIn) return signIn;
      if (!accepts(state, token)) throw new Refusal(401, token ? "Bad credentials" : "Requires authentication");
      // A test may have pushed straight to the bare repository.
      followBranches(state, null);
      return work();
    },
  };
}

function parseJson(body: Buffer): Json {
  try {
    return body.length ? JSON.parse(body.toString()) : {};
  } catch {
    throw new Refusal(400, "Problems parsing JSON");
  }
}

function explain(state: State, error: unknown): Reply {
  if (error instanceof Refusal) {
    return { status: error.status, body: { message: error.message, errors: error.errors, status: `${error.status}` } };
  }
  // 400, because a client would take 404 for an answer and retry a 5xx.
  const message = error instanceof Unimplemented ? error.message : `The stand-in GitHub broke: ${error}`;
  state.unimplemented.push(message);
  console.error(error instanceof Unimplemented ? message : error);
  return { status: 400, body: { message } };
}

function send(response: ServerResponse, { status, headers, body = "" }: Reply) {
  const verbatim = typeof body === "string" || Buffer.isBuffer(body);
  response.setHeader("content-type", verbatim ? "text/plain" : "application/json; charset=utf-8");
  for (const [name, value] of Object.entries(headers ?? {})) response.setHeader(name, value);
  response.statusCode = status;
  response.end(verbatim ? body : JSON.stringify(body));
}
