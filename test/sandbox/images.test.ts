import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { TOOLS } from "../../src/sandbox/types.ts";
import { testImage } from "../rig/docker.ts";
import { has, run } from "../rig/tools.ts";
import { onEachEngine, open, outputOf, sh, temporary } from "./support.ts";

const canMakeImages = has("docker") && has("mmdebstrap");

/** The test image after a script has run in it as root, with Dockerfile instructions applied. */
async function derive(script: string, changes: string[] = []) {
  const name = `nightloop-test-${crypto.randomUUID()}`;
  await run("docker", ["run", "--network=none", `--name=${name}`, await testImage(), "sh", "-ec", script]);
  await run("docker", ["commit", ...changes.map((change) => `--change=${change}`), name, name]);
  await run("docker", ["rm", name]);
  onTestFinished(async () => void (await run("docker", ["rmi", name])));
  return name;
}

/** Whether a server with a certificate that only the runner's settings vouch for is trusted inside. */
async function expectTrust(options: Parameters<typeof open>[0]) {
  const folder = temporary();
  const request = "-x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert";
  const script = `openssl req ${request}; cat key cert > both; cat both`;
  const { stdout: pem } = await run("sh", ["-ec", script], { cwd: folder });
  const client = `const server = tls.createServer({ key: process.env.PEM, cert: process.env.PEM }, (s) => s.end("trusted "));
    server.listen(8443, () => tls.connect(8443, "localhost").on("end", () => server.close()).pipe(process.stdout));`;
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: join(folder, "both"), SSL_CERT_FILE: join(folder, "both") };
  const { view } = await open({ ...options, env });
  const inside = `${TOOLS}/node -e "$CLIENT"; grep -o "BEGIN [A-Z ]*" "$SSL_CERT_FILE"`;
  expect(await outputOf(view, inside, { env: { PEM: pem, CLIENT: client } })).toBe("trusted BEGIN CERTIFICATE");
}

onEachEngine("certificates", (engine) => {
  test("the runner's are trusted, and a key beside them stays outside", () => expectTrust({ engine }));
});

describe.skipIf(!canMakeImages)("a user's image", () => {
  beforeAll(() => testImage());

  test("its PATH and variables apply, but not its entry point or user, nor the runner's toolchains", async () => {
    const image = await derive("mkdir /own; cp /bin/echo /own/own-tool", [
      "ENV PATH=/own:/usr/bin:/bin GREETING=hello",
      'ENTRYPOINT ["/bin/false"]',
      "USER absent",
      "WORKDIR /own",
    ]);
    const { view, sandbox } = await open({ image });
    const seen = await outputOf(view, 'own-tool "$GREETING" "$PATH" "$(id -un)" "$(command -v node)"; ls -A /opt');
    expect(seen).toBe(`hello /own:/usr/bin:/bin:${TOOLS} nightloop ${TOOLS}/node`);
    expect(sandbox.fingerprint).not.toBe((await open({ image: await testImage() })).sandbox.fingerprint);
  });

  test("a proxy that it was built behind is dropped, and the command's own is kept", async () => {
    const image = await derive("true", ["ENV http_proxy=http://old.invalid ALL_PROXY=http://old.invalid NO_PROXY=*"]);
    const { view } = await open({ image });
    const env = { HTTPS_PROXY: "http://own.invalid" };
    expect(await outputOf(view, "env | grep -i _proxy=", { env })).toBe("HTTPS_PROXY=http://own.invalid");
  });

  test("node and git bring their own libc and libraries, and can start themselves", async () => {
    const image = await derive("cd /usr/lib/*-linux-gnu*; rm -f libz.so* libpcre* libstdc++* libm.so* libgcc_s*");
    const { view } = await open({ image });
    const script = `node -p 'String(child_process.execFileSync(process.execPath, ["-p", "process.version"])).trim()'
      export GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a@b GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@b
      git init -q -b main; echo text > file; git add -A; git commit -qm subject; git gc -q
      git bundle create -q /tmp/bundle main; git clone -q -b main /tmp/bundle /tmp/one; git clone -q "file://$PWD" /tmp/two
      cat /tmp/one/file /tmp/two/file; echo "$LD_LIBRARY_PATH"`;
    const libraries = await outputOf(view, `node -p 'fs.readFileSync("/proc/self/maps", "utf8")'`);
    expect(libraries).toContain("libc");
    expect(libraries).not.toMatch(/ \/(usr|lib)\S*\.so/);
    expect(await sh(view, script)).toMatchObject({ stdout: `${process.version}\ntext\ntext\n\n`, stderr: "" });
  });

  test("the runner's certificates are trusted", async () => expectTrust({ image: await testImage() }));

  test("one with no shell is a fault that says so", async () => {
    const { view } = await open({ image: await derive("rm /bin/sh") });
    await expect(sh(view, "true")).rejects.toMatchObject({ remedy: expect.stringContaining("/bin/sh") });
  });
});
