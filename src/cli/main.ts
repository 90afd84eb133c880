#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { BadInput, explain } from "../task/fault.ts";

const program = new Command("nightloop")
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError("See `nightloop --help`.")
  .exitOverride();

function finish(code: number): void {
  process.exitCode = code;
}

// Each command loads only its own code.
program
  .command("init")
  .description("write the workflows, a contract fitted to this repository, and an issue form")
  .action(async () => finish(await (await import("./init/init.ts")).init()));

program
  .command("validate")
  .description("check the contract, or show how an issue is read")
  .option("--issue <file>", "read an issue's body from a Markdown file")
  .option("--json", "print JSON alone")
  .action(async (options) => finish(await (await import("./validate.ts")).validate(options)));

program
  .command("try")
  .description("work one task from HEAD, with no GitHub, and leave a local branch")
  .argument("<goal>", "a goal in the contract on disk")
  .option("--issue <file>", "the issue, as a Markdown file")
  .option("--json", "print JSON alone")
  .action(async (goal, options) => finish(await (await import("./try.ts")).tryCommand(goal, options)));

program
  .command("plan")
  .description("show what the next run would do, and why it would skip the rest")
  .option("--json", "print JSON alone")
  .action(async (options) => finish(await (await import("./run.ts")).planCommand(options)));

program
  .command("run")
  .description("work the backlog until there is nothing more that may be done")
  .action(async () => finish(await (await import("./run.ts")).runCommand()));

program
  .command("report")
  .description("show what became of the runs and pull requests, and what limits the loop")
  .option("--since <when>", "a date such as 2026-03-01, or a duration such as 7d", "30d")
  .option("--json", "print JSON alone")
  .option("--html <file>", "also write one self-contained page with charts")
  .action(async (options) => finish(await (await import("./report.ts")).reportCommand(options)));

program.addHelpText("after", "\nExit codes: 0 fine, 1 parked (try), 2 bad input, 3 fault.");

// A reader that leaves early, as `head` does, must not end the work.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) process.stderr.write(`${explain(error)}\n`);
  finish(error instanceof CommanderError ? error.exitCode && 2 : error instanceof BadInput ? 2 : 3);
}
