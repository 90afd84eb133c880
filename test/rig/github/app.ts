import { randomBytes, verify } from "node:crypto";
import { Refusal } from "./errors.ts";
import { FULL_NAME, type State } from "./state.ts";
import type { Reply } from "./types.ts";

/** The two calls by which an App signs in, or nothing for any other. */
export function appReply({ settings, appTokens }: State, path: string, jwt = ""): Reply | undefined {
  if (path !== `/repos/${FULL_NAME}/installation` && path !== "/app/installations/7/access_tokens") return undefined;
  const { app } = settings;
  const [header, claims = "", signature = ""] = jwt.split(".");
  const isSigned =
    app && verify("RSA-SHA256", Buffer.from(`${header}.${claims}`), app.publicKey, Buffer.from(signature, "base64url"));
  if (!isSigned || String(JSON.parse(Buffer.from(claims, "base64url").toString()).iss) !== app.id) {
    throw new Refusal(401, "A JSON web token could not be decoded");
  }
  if (path.endsWith("/installation")) return { status: 200, body: { id: 7 } };
  const token = `ghs_${app.id}_${randomBytes(40).toString("base64url")}`;
  const life = { from: Date.now() + (app.lagMs ?? 0), until: Date.now() + app.tokenMs };
  appTokens.set(token, life);
  return { status: 201, body: { token, expires_at: new Date(life.until).toISOString() } };
}
