import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { REPO, TOOLS } from "../../src/sandbox/types.ts";
import { Fault } from "../../src/task/fault.ts";
import { onEachEngine, open, outputOf, sh, temporary, write } from "./support.ts";

const AWKWARD = `a 'b' "c" $HOME $& \`d\` \\ \\n\n\r\té ā 😀\n`;

onEachEngine("commands", (engine) => {
  test("a command's exit code is its own, even one that an engine also uses", async () => {
    const { view } = await open({ engine });
    for (const code of [0, 1, 125, 137]) {
      const result = await sh(view, `pwd > /dev/stdout; echo warned > /dev/stderr; exit ${code}`);
      expect(result).toEqual({ exit: { kind: "exited", code }, stdout: `${REPO}\n`, stderr: "warned\n" });
    }
    expect((await sh(view, "", { argv: ["no-such-program"] })).exit).toEqual({ kind: "exited", code: 127 });
  });

  test("arguments, variables and input arrive unchanged", async () => {
    const { view } = await open({ engine });
    const script =
      'JSON.stringify([process.argv[1], process.env.PLAIN, process.env["odd.name"], fs.readFileSync(0, "utf8")])';
    const stdin = AWKWARD.repeat(20_000);
    const command = { argv: [`${TOOLS}/node`, "-p", script, AWKWARD], env: { PLAIN: AWKWARD, "odd.name": "x" }, stdin };
    expect(JSON.parse(await outputOf(view, "", command))).toEqual([AWKWARD, AWKWARD, "x", stdin]);
  });

  test("stdin is closed unless given, and need not be read", async () => {
    const { view } = await open({ engine });
    expect(await outputOf(view, "cat; echo closed")).toBe("closed");
    expect(await outputOf(view, "echo unread", { stdin: "x".repeat(5_000_000) })).toBe("unread");
  });

  test("a character split between writes is decoded whole", async () => {
    const { view } = await open({ engine });
    expect(await outputOf(view, String.raw`printf '\303'; sleep 0.1; printf '\251'`)).toBe("é");
  });

  test("PATH starts with the command's folders and ends with the tools", async () => {
    const { view } = await open({ engine });
    expect(await outputOf(view, 'echo "$PATH"', { path: ["/a b"] })).toMatch(
      new RegExp(`^/a b:.*/usr/bin.*:${TOOLS}$`),
    );
  });

  test("files, folders and sockets can be mounted, whatever the umask", async () => {
    const umask = process.umask(0o077);
    onTestFinished(() => void process.umask(umask));
    const { sandbox, view } = await open({ engine });
    const given = write(temporary(), { file: "file ", "folder/inner": "folder " });
    const [sockets, exchange] = [await sandbox.exchange(), await sandbox.exchange()];
    writeFileSync(join(exchange, "question"), "question ");
    const server = createServer((socket) => socket.end("socket")).listen(join(sockets, "s"));
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const mounts = [
      { source: join(given, "file"), target: "/in/a, b:c" },
      { source: join(given, "folder"), target: "/in/deep/er/folder" },
      { source: sockets, target: "/in/sockets" },
      { source: exchange, target: "/out", writable: true },
    ];
    const script = `cat "/in/a, b:c" /in/deep/er/folder/inner /out/question; echo answer > /out/answer
      ${TOOLS}/node -e 'net.connect("/in/sockets/s").pipe(process.stdout)'`;
    expect(await outputOf(view, script, { mounts })).toBe("file folder question socket");
    expect(readFileSync(join(exchange, "answer"), "utf8")).toBe("answer\n");
  });

  test("a sandbox that cannot start is a fault, not an exit code", async () => {
    const { view } = await open({ engine });
    const absent = sh(view, "true", { mounts: [{ source: "/no/such/folder", target: "/in" }] });
    await expect(absent).rejects.toBeInstanceOf(Fault);
    const impossible = sh(view, "true", { mounts: [{ source: temporary(), target: "/usr/no-room-here" }] });
    await expect(impossible).rejects.toThrow(/could not start the sandbox.*no-room-here/);
    await outputOf(view, "true");
  });

  test("a listener that throws ends the command", async () => {
    const { view } = await open({ engine });
    const onOutput = () => {
      throw new Error("the log is full");
    };
    await expect(sh(view, "echo; sleep 600", { onOutput })).rejects.toThrow("the log is full");
  });
});
