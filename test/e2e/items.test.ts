import { describe, expect, test } from "vitest";
import { fenced, forEachItem, nights } from "../rig/goals.ts";
import { report } from "../rig/sample.ts";
import { noSandbox } from "../rig/world.ts";

const TICK = forEachItem(`printf '%s\\n' "$item" >> done.txt`);

function ticking(more: object, script = TICK) {
  const tick = {
    task: `Tick off each item.${fenced(script)}`,
    verify: 'grep -qxF -- "$ITEM" done.txt',
    scope: ["done.txt"],
    stop: "Each item is ticked off.",
    pause: { flagged: 1 },
    ...more,
  };
  return { goals: { tick } };
}

describe.skipIf(noSandbox)("an item goal", () => {
  test("goes through a fixed list a batch at a time, whatever its characters, and reopens for a new item", async () => {
    const items = ["a b", "$(touch pwned); `id` \"x\" 'y' \\n *", "-naïve $HOME ${{ x }}"];
    const { github, night, amend, file, plan, ledger } = await nights(ticking({ items, batch: 2 }));
    await night();
    const [first] = github.pulls;
    expect(first).toMatchObject({ title: "Tick off each item (batch 1)", draft: false });
    expect(file(first, "done.txt")).toBe(items.slice(0, 2).join("\n"));
    expect(await plan()).toMatchObject({
      work: false,
      goals: [{ reason: expect.stringContaining(`#${first.number}`) }],
    });

    github.merge(first, { squash: true });
    await night();
    expect(github.git("rev-parse", `${github.pulls[1].headSha}^`)).toBe(github.git("rev-parse", "main"));
    expect(file(github.pulls[1], "done.txt")).toBe(items.join("\n"));
    github.merge(github.pulls[1]);
    expect((await night()).output).toContain("The goal tick is complete.");

    amend(ticking({ items: [...items, "late"], batch: 2 }));
    await night();
    expect(ledger().tasks.map(({ batch }) => batch?.items)).toEqual([items.slice(0, 2), items.slice(2), ["late"]]);
  });

  test("reads items.from on each new base, then costs nothing until `every` comes round", async () => {
    const terms = ticking({ items: { from: "grep -vxFf done.txt todo.txt || [ $? = 1 ]" }, batch: 1, every: "7d" });
    const { github, night, ledger, status, editLedger } = await nights(terms, {
      "todo.txt": "a\nb\n\nc\nc\n",
      "done.txt": "z\n",
    });
    await night();
    github.merge(github.pulls[0]);
    github.commit("main", { "done.txt": "a\nb\n" });
    await night();
    github.merge(github.pulls[1]);
    await night();
    expect(status()?.body).toMatch(/complete.*2 items done, 0 not started/);

    github.commit("main", { "done.txt": "b\nc\n" });
    github.requests.length = 0;
    expect((await night()).output).toMatch(/^Idle\.[^\n]*\n$/);
    expect(github.requests.map(({ summary }) => summary)).toEqual(["query"]);

    editLedger(({ goals: { tick } }) => {
      if (tick?.complete) tick.complete.at -= 7 * 86_400_000;
    });
    await night();
    expect(ledger().tasks.map(({ batch }) => batch?.items)).toEqual([["a"], ["c"], ["a"]]);
  });

  test("keeps flags with their reasons, pauses past pause.flagged, and offers them again when asked", async () => {
    const script = forEachItem(`case $item in
hard*) printf '{"status":"done","flagged":[{"item":"%s","reason":"Needs a database."}]}' "$item" > "$NIGHTLOOP_REPORT";;
*) echo "$item" >> done.txt;;
esac`);
    const { github, night, plan, status, ledger } = await nights(
      ticking({ items: ["a", "hard1", "b", "hard2"], batch: 2 }, script),
    );
    await night();
    const [first] = github.pulls;
    expect(first).toMatchObject({ draft: true, labels: ["nightloop"] });
    expect(first.body).toContain("hard1: Needs a database.");

    github.comment(first, `/nightloop revise Add a line.${fenced(`echo more >> done.txt\n${report({})}`)}`);
    expect((await night()).prompt).toContain("- hard1: Needs a database.");
    expect(first).toMatchObject({ labels: ["nightloop"], body: expect.stringContaining("hard1: Needs a database.") });

    github.merge(first);
    await night();
    expect(github.pulls[1].labels).toContain("parked:blocked");
    expect((await plan()).goals).toMatchObject([{ state: "paused" }]);

    github.merge(github.pulls[1]);
    await night();
    expect(status()?.body).toMatch(/complete.*Flagged: hard1.*Needs a database.*hard2/);
    github.comment(status()?.number ?? 0, "/nightloop resume tick");
    await night();
    expect(ledger().tasks.at(-1)?.batch?.items).toEqual(["hard1", "hard2"]);
  });

  test("with no list is one pull request, done again when its contract changes", async () => {
    const once = (stop: string) => ticking({ verify: "test -s done.txt", stop }, "echo x >> done.txt");
    const { github, night, amend, file } = await nights(once("It is there."));
    await night();
    github.merge(github.pulls[0]);
    expect((await night()).output).toContain("complete");
    amend(once("It is there twice."));
    await night();
    expect(file(github.pulls[1], "done.txt")).toBe("x\nx");
  });

  test.each([
    ["fails", "echo a; echo NO-SUCH-TOOL >&2; exit 2", /items.from of the goal tick failed.*NO-SUCH-TOOL/s],
    ["fails inside a pipe", "false | sort", /items.from of the goal tick failed/],
    ["never stops printing", "yes", /printed more than 100,?000 items/],
    ["prints one item too many", "seq 100001", /printed more than 100,?000 items/],
  ])("is a fault, and not complete, when items.from %s", async (_, from, message) => {
    const { run, ledger } = await nights(ticking({ items: { from } }));
    expect(await run()).toMatchObject({ code: 3, stderr: expect.stringMatching(message) });
    expect([ledger().tasks, ledger().goals]).toEqual([[], {}]);
  });

  test("takes a list of exactly 100,000, once a failing items.from is mended", async () => {
    const { run, night, amend, ledger } = await nights(ticking({ items: { from: "false" } }));
    expect((await run()).code).toBe(3);
    amend(ticking({ items: { from: "seq 100000" }, batch: 1 }));
    await night();
    expect(ledger()).toMatchObject({ faults: [], goals: { tick: { left: 99_999 } } });
  });
});
