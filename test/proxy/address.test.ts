import fc from "fast-check";
import { expect, test } from "vitest";
import { isGuarded, parseAuthority } from "../../src/proxy/address.ts";
import { admit, allows, entryFor } from "../../src/proxy/egress/guard.ts";
import { proxyFor } from "../../src/proxy/runner.ts";

test.each([
  ...["127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1", "::ffff:7f00:1", "0.0.0.0", "::", "::ffff:0:0"],
  ...["169.254.1.1", "::ffff:169.254.1.1", "fe80::1", "fe80::1%eth0", "localhost", "app.localhost", "168.63.129.16"],
])("%s is guarded", (host) => expect(isGuarded(host)).toBe(true));

test.each(["192.0.2.1", "10.0.0.1", "::ffff:192.0.2.1", "2001:db8::1", "notlocalhost"])("%s is not", (host) => {
  expect(isGuarded(host)).toBe(false);
});

test.each(["0x7f.1", "2130706433", "0177.0.0.1", "127.1", "LOCALHOST.", "[::ffff:127.0.0.1]", "0"])(
  "the spelling %s is seen through",
  (text) => expect(isGuarded(parseAuthority(text)?.host ?? "")).toBe(true),
);

test.each(["", "a b", "a@b", "a/b", "[x](y)", "a..b", "-a", "a:0", "a:99999", `${"a".repeat(64)}.test`])(
  "%j is no host",
  (text) => expect(parseAuthority(text)).toBeUndefined(),
);

test.each([
  ["a.test", "a.test", 443, true],
  ["A.Test", "a.test", 80, true],
  ["a.test", "a.test", 22, false],
  ["a.test", "b.a.test", 443, false],
  ["a.test:22", "a.test", 22, true],
  ["a.test:22", "a.test", 443, false],
  ["*.a.test", "c.b.a.test", 443, true],
  ["*.a.test", "a.test", 443, false],
  ["*.a.test", "ba.test", 443, false],
])("%s allows %s:%i: %s", (entry, host, port, allowed) => expect(allows(entry, { host, port })).toBe(allowed));

test("whatever is recorded is plain text, and an entry that allows the same target", () => {
  const authority = fc.oneof(
    fc.string(),
    fc.domain(),
    fc.ipV4Extended(),
    fc.ipV6().map((address) => `[${address}]`),
  );
  const property = fc.property(authority, fc.constantFrom(80, 443, 8080), (text, port) => {
    const host = parseAuthority(text)?.host;
    if (!host) return;
    const entry = entryFor({ host, port });
    expect(entry).toMatch(/^[\w.:[\]-]+$/);
    expect(allows(entry, { host, port })).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a connection is pinned to the addresses that were checked, and one bad address refuses them all", async () => {
  const target = { host: "a.test", port: 443 };
  const to = (...addresses: string[]) => admit(target, { hosts: "any", resolve: async () => addresses }, false);
  expect(await to("192.0.2.1")).toEqual({ ...target, addresses: ["192.0.2.1"] });
  expect(await to("192.0.2.1", "::ffff:169.254.1.1")).toBeUndefined();
});

test("listing a link-local address does not open it", async () => {
  expect(await admit({ host: "169.254.1.1", port: 80 }, { hosts: ["169.254.1.1:80"] }, false)).toBeUndefined();
});

test.each([
  ["", "a.test", true],
  ["*", "a.test", false],
  ["x.test, a.test", "b.a.test", false],
  [".a.test", "a.test", false],
  ["a.test", "ba.test", true],
  ["a.test:8443", "a.test", true],
  ["10.0.0.0/8", "10.1.2.3", false],
  ["nonsense/99", "10.1.2.3", true],
  ["", "localhost", false],
])("with NO_PROXY=%j, %s is proxied: %s", (NO_PROXY, host, proxied) => {
  expect(Boolean(proxyFor({ host, port: 443 }, true, { HTTPS_PROXY: "proxy.test:3128", NO_PROXY }))).toBe(proxied);
});
