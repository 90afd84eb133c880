import type { OutgoingHttpHeaders, ServerResponse } from "node:http";

export type Reply = { status: number; headers: OutgoingHttpHeaders; body: string };

/** An error in a shape that every provider's clients can read. */
export function errorReply(status: number, type: string, message: string, retry: boolean): Reply {
  return {
    status,
    headers: { "content-type": "application/json", "x-should-retry": String(retry) },
    body: JSON.stringify({ type: "error", error: { type, code: type, message: `nightloop: ${message}` } }),
  };
}

export function refusal(status: number, message: string): Reply {
  return errorReply(status, "invalid_request_error", message, false);
}

/** The one reply after which neither Claude Code nor Codex asks again. */
export function cutOff(message: string): Reply {
  return errorReply(429, "insufficient_quota", message, false);
}

export function send(response: ServerResponse, { status, headers, body }: Reply): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, headers).end(body);
}

/** Aborts when the client goes away before its reply is complete. */
export function abandonment(response: ServerResponse): AbortSignal {
  const controller = new AbortController();
  // The socket is watched too, as a pipelined response hears nothing of its closing.
  const { socket } = response.req;
  const abort = (): void => controller.abort();
  socket.once("close", abort);
  response.once("finish", () => socket.off("close", abort));
  return controller.signal;
}
