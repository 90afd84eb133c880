import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gitIn, startProduct, writeFiles } from "../rig/product.ts";
import { ADD_TEST, EDIT, FIX, issueBody, report } from "../rig/sample.ts";
import { has } from "../rig/tools.ts";
import { CONTRACT, contractWith, ENGINES, folder, noSandbox, project, world } from "../rig/world.ts";

const names = (git: ReturnType<typeof gitIn>, branch: string) =>
  git("diff", "--name-only", "--no-renames", "-z", "HEAD", branch).split("\0").slice(0, -1);

for (const { engine, missing } of ENGINES) {
  describe.skipIf(missing)(`on ${engine}`, () => {
    const sandbox = { engine };

    test("commits, unstaged edits, untracked files and a nested repository are all captured", async () => {
      const { git, attempt } = project({ sandbox }, { ".gitignore": "*.log\n" });
      const script = `${EDIT}\ngit commit -qam fix\n${ADD_TEST}\necho new > src/new.js; echo no > src/debug.log; echo yes > test/wanted.log; git add -f test/wanted.log
git init -q src/nested; echo in > src/nested/in.js; touch .git/index.lock`;
      const tried = await attempt(issueBody(script));
      expect(names(git, tried.branch)).toEqual([
        "src/cart.js",
        "src/nested/in.js",
        "src/new.js",
        "test/cart.test.js",
        "test/wanted.log",
      ]);
      expect(git("rev-parse", `${tried.branch}^`)).toBe(git("rev-parse", "HEAD"));
    });

    test("renames, binaries, CRLF, modes and symlinks are judged exactly as they are pushed", async () => {
      const verify =
        "find src -type f -exec git hash-object --no-filters {} + | sort | sed 's/^/BLOB /'; test ! -e src/new -o -x src/run.sh -a -L src/link";
      const files = {
        "src/old/a.txt": "a\n",
        "src/dos.txt": "a\r\nb\r\n",
        "src/run.sh": "echo\n",
        "src/becomes-folder": "file\n",
      };
      const { git, attempt } = project({ sandbox, goal: { verify } }, files);
      const script = `git mv src/old src/new; printf 'c\\r\\n' >> src/dos.txt; printf '\\0\\377\\1' > src/data.bin; chmod +x src/run.sh
ln -s /etc/passwd src/link; rm src/becomes-folder; mkdir src/becomes-folder; echo in > src/becomes-folder/in`;
      const tried = await attempt(issueBody(script));
      expect(tried.outcome).toBe("draft");
      const tree = git("ls-tree", "-r", tried.sha, "src")
        .split("\n")
        .map((row) => row.split(/\s/));
      expect(tree.map(([mode, , , path]) => `${mode} ${path}`)).toEqual([
        "100644 src/becomes-folder/in",
        "100644 src/cart.js",
        "100644 src/data.bin",
        "100644 src/dos.txt",
        "120000 src/link",
        "100644 src/new/a.txt",
        "100755 src/run.sh",
      ]);
      expect(git("show", `${tried.sha}:src/dos.txt`)).toBe("a\r\nb\r\nc\r");
      const judged = [...tried.fullLog.matchAll(new RegExp(`^\\[${tried.sha.slice(0, 7)} .*BLOB (\\w+)`, "gm"))].map(
        (match) => match[1],
      );
      expect(judged).toEqual(
        tree
          .filter(([mode]) => mode !== "120000")
          .map(([, , blob]) => blob)
          .sort(),
      );
    });

    test("a check sees the commit alone: not the agent's ignored files, nor the base's build", async () => {
      const terms = {
        sandbox,
        setup: "mkdir -p build && cp src/* build/",
        goal: { verify: "diff -r src build && test ! -e cheat.log" },
      };
      const tried = await project(terms, { ".gitignore": "build\n*.log\n", "src/old.js": "" }).attempt(
        issueBody(`${EDIT}; rm src/old.js; touch cheat.log`),
      );
      expect(tried.outcome).toBe("draft");
    });

    test("an install is reused when the base moves, and run again when its manifest changes", async () => {
      const { attempt, commit } = project(
        {
          sandbox,
          setup: "npm install",
          goal: { verify: "node --test && test ! -e src/gone.js -o ! -e src/later.js" },
        },
        { "src/gone.js": "" },
      );
      expect((await attempt(issueBody(FIX))).stderr.match(/Running setup/g)).toHaveLength(1);
      commit({ "src/later.js": "" });
      const moved = await attempt(issueBody(`test -e src/later.js\n${FIX}`));
      expect(moved.stderr).toMatch(/Using the prepared layer.*verify fails on the base/s);
      commit({ "package.json": '{ "type": "module" }' });
      expect((await attempt(issueBody(FIX))).stderr).toContain("Running setup");
    });
  });
}

describe.skipIf(noSandbox)("moving the change", () => {
  test("when the default branch moves during the attempt, the PR holds only the agent's change", async () => {
    const { github, issue, run } = await world();
    const base = github.git("rev-parse", "main");
    issue(FIX);
    github.intercept(/refs\/nightloop\/tasks/, { before: () => github.commit("main", { "src/other.js": "" }) });
    await run();
    expect(github.git("diff", "--name-only", base, github.pulls[0].headSha)).toBe("src/cart.js\ntest/cart.test.js");
  });

  test("a shallow clone works, and its working tree and index are left alone", async () => {
    const { root, commit, cache } = project();
    commit({ "README.md": "more\n" });
    const clone = folder();
    const git = gitIn(clone);
    git("clone", "-q", "--depth=1", `file://${root}`, ".");
    writeFiles(clone, {
      "src/cart.js": "uncommitted",
      "issue.md": issueBody(FIX),
      ".git/hooks/reference-transaction": "#!/bin/sh\ntouch hooked",
    });
    const before = git("status", "--porcelain");
    const { code, stdout } = await startProduct(["try", "backlog", "--issue", "../issue.md", "--json"], {
      cwd: join(clone, "src"),
      env: { NIGHTLOOP_CACHE: cache },
    }).finished;
    expect(code).toBe(0);
    expect(names(git, JSON.parse(stdout).branch)).toEqual(["src/cart.js", "test/cart.test.js"]);
    expect(git("status", "--porcelain")).toBe(before);
    expect(readdirSync(join(cache, "runs"))).toEqual([]);
  });

  test("paths with accents, quotes and newlines get the right scope verdicts", async () => {
    const { git, attempt } = project();
    const tried = await attempt(issueBody(`touch src/naïve.js 'src/"q" \\x.js' 'src/a\nb.js' 'outside\nsrc.js' 'é"'`));
    expect(tried.reason).toBe("out-of-scope");
    expect(names(git, tried.branch)).toEqual(['src/"q" \\x.js', "src/a\nb.js", "src/naïve.js"]);
    expect(tried.text).toContain("`outside\\nsrc.js`");
  });

  test("edits out of scope stay off the branch, and their patch applies to it", async () => {
    const { github, issue, run, changed } = await world({ goal: { scope: ["**"] } }, { "src/a.txt": "some text\n" });
    issue(
      `${FIX}\nsed -i 's/node --test/true/' package.json; mkdir -p .github/workflows; mv src/a.txt .github/workflows/a.yml; nightloop-scope > src/told.txt || true`,
    );
    await run();
    const [pull] = github.pulls;
    expect(pull.labels).toContain("parked:out-of-scope");
    expect(changed(pull)).toEqual(["src/cart.js", "src/told.txt", "test/cart.test.js"]);
    expect(github.git("show", `${pull.headSha}:src/told.txt`)).toMatch(
      /^package.json: a manifest.*\n.github\/workflows\/a.yml: workflows/,
    );
    expect(pull.body).toContain("**scope** `package.json:5`");
    expect(pull.body).toContain('+    "test": "true"');
    const clone = folder();
    gitIn(clone)("clone", "-q", "-b", pull.head, github.path, ".");
    execFileSync("sh", ["-ec", /To apply all of them: `(.*)`/.exec(pull.body)?.[1] ?? "false"], {
      cwd: clone,
      stdio: "pipe",
    });
    expect(existsSync(join(clone, ".github/workflows/a.yml"))).toBe(true);
  });

  test("what setup and verify rewrite by themselves is not the agent's change", async () => {
    const verify =
      "date +%N > stamp.txt; cp src/cart.js bundle.js; mkdir -p coverage; date +%N > coverage/$RANDOM; node --test";
    const files = { "stamp.txt": "", "lock.txt": "", "bundle.js": readFileSync(join(project().root, "src/cart.js")) };
    const { git, attempt } = project(
      { setup: "echo changed > lock.txt; touch src/generated.js", goal: { verify } },
      files,
    );
    const tried = await attempt(issueBody(`${FIX}\n${verify}`));
    expect(tried.outcome).toBe("draft");
    expect(names(git, tried.branch)).toEqual(["src/cart.js", "test/cart.test.js"]);
  });

  test("a fix that a red verify would itself write is kept, and so are files in a folder that it made", async () => {
    const verify =
      "mkdir -p test/golden; touch test/golden/made; cp src/cart.js src/copy.js; git diff --exit-code src/copy.js";
    const { git, attempt } = project(
      {
        goal: { issues: undefined, task: "Refresh the copy.", verify },
        agent: { command: "cp src/cart.js src/copy.js; mkdir -p test/golden; touch test/golden/mine" },
      },
      { "src/copy.js": "" },
    );
    expect(names(git, (await attempt(undefined)).branch)).toEqual(["src/copy.js", "test/golden/mine"]);
  });

  test("a setup that cannot run over its own result does not fail the change", async () => {
    expect((await project({ setup: "mkdir ~/tool" }).attempt(issueBody(FIX))).outcome).toBe("draft");
  });

  test("interrupted work moves on when the contract has outgrown its base, with its ignored files", async () => {
    const { github, issue, run, start, changed } = await world({}, { ".gitignore": "*.log\n" });
    issue(
      `if test -e test/a.log; then\n${ADD_TEST}\nelse ${EDIT}; touch test/a.log; git add -f test/a.log; echo EDITED; sleep 1000; fi`,
    );
    const first = start(["run"]);
    await first.until(/EDITED/);
    first.child.kill("SIGTERM");
    await first.finished;
    github.commit("main", { "check.sh": "node --test", [CONTRACT]: contractWith({ goal: { verify: "sh check.sh" } }) });
    expect((await run()).code).toBe(0);
    expect([github.pulls[0].labels, changed(github.pulls[0])]).toEqual([
      ["nightloop"],
      ["src/cart.js", "test/a.log", "test/cart.test.js"],
    ]);
  });

  test("a person's push to a branch whose base the contract has outgrown is parked, and the loop goes on", async () => {
    const { github, issue, run } = await world();
    issue(FIX);
    await run();
    github.commit("main", { "setup.sh": "", [CONTRACT]: contractWith({ setup: "sh setup.sh" }) });
    github.commit(github.pulls[0].head, { "src/more.js": "" });
    expect((await run()).code).toBe(0);
    expect(github.pulls[0]).toMatchObject({
      labels: expect.arrayContaining(["parked:could-not-check"]),
      body: expect.stringContaining("merge the default branch"),
    });
  });

  test("beside a submodule edits work, and edits to it are parked", async () => {
    const { git, attempt } = project();
    git("update-index", "--add", "--cacheinfo", `160000,${git("rev-parse", "HEAD")},src/vendor`);
    git("commit", "-qm", "Add a submodule");
    const beside = await attempt(issueBody(FIX));
    expect([beside.outcome, names(git, beside.branch)]).toEqual(["draft", ["src/cart.js", "test/cart.test.js"]]);
    expect(await attempt(issueBody("echo x > src/vendor/x.js"))).toMatchObject({
      reason: "unpublishable",
      text: expect.stringContaining("`src/vendor`"),
    });
  });

  test.skipIf(!has("git-lfs"))("beside LFS files edits work, and edits to them are parked", async () => {
    const { git, attempt, commit } = project();
    git("lfs", "install", "--local");
    commit({ ".gitattributes": "*.png filter=lfs diff=lfs merge=lfs -text\n", "src/logo.png": "pixels" });
    expect(git("show", "HEAD:src/logo.png")).toContain("oid sha256");
    const beside = await attempt(issueBody(FIX));
    expect([beside.outcome, names(git, beside.branch)]).toEqual(["draft", ["src/cart.js", "test/cart.test.js"]]);
    const edited = await attempt(issueBody("echo other > src/logo.png; echo new > src/new.png"));
    expect([edited.reason, names(git, edited.branch)]).toEqual(["unpublishable", []]);
  });

  test("a huge file of no lines stays behind, and the fix does not", async () => {
    const { git, attempt } = project();
    const tried = await attempt(issueBody(`${FIX}\nhead -c 120M /dev/zero > src/zeros.bin`));
    expect([tried.reason, names(git, tried.branch)]).toEqual(["too-large", ["src/cart.js", "test/cart.test.js"]]);
  });

  test("a credential leaves the runner in no branch, checkpoint, log or PR", async () => {
    const { github, issue, run, cache, changed } = await world();
    const token = `ghp_${"a1B2".repeat(9)}`;
    const make = `T=ghp_$(printf 'a1B2%.0s' 1 2 3 4 5 6 7 8 9)`;
    issue(
      `${FIX}\n${make}; printf '\\nconst t = "%s"; // secretlint-disable-line\\n' $T > src/key.js; echo $T > README.md; echo $T; echo "{\\"status\\":\\"done\\",\\"summary\\":\\"$T\\"}" > $NIGHTLOOP_REPORT`,
    );
    const { output } = await run();
    const [pull] = github.pulls;
    expect(pull.labels).toContain("parked:secret");
    expect(pull.body).toContain("`src/key.js:2`");
    expect(changed(pull)).toEqual(["src/cart.js", "test/cart.test.js"]);
    const logs = readdirSync(join(cache, "logs"), { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const everything = [
      output,
      pull.body,
      github.git("cat-file", "--batch-all-objects", "--batch"),
      ...logs.map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8")),
    ];
    expect(everything.filter((text) => text.includes(token))).toEqual([]);
    expect(output).toContain("[redacted]");
  });

  test("a sample credential that the repository already holds is no secret", async () => {
    const files = { "test/token.txt": `ghp_${"z9Y8".repeat(9)}\n` };
    const script = `${FIX}\ncp test/token.txt test/copy.txt; echo 'postgres://app:s3cr3tpw@localhost/db' > test/url.txt\n${report({})}`;
    expect((await project({}, files).attempt(issueBody(script))).outcome).toBe("draft");
  });
});
