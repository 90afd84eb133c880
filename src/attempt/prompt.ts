import { type Goal, usesItem } from "../contract/schema.ts";
import { list, paragraphs, quoted, taskSection } from "../task/prompting.ts";
import type { Account, Brief } from "../task/record.ts";
import type { Asked } from "../task/task.ts";
import { clip, dollars, plural } from "../task/words.ts";

/** Another open agent PR. */
export type Neighbour = { pull: number; files: readonly string[] };

export type Situation = {
  brief: Brief;
  goal: Goal;
  account: Account;
  hosts: readonly string[];
  /** The `verify` commands that fail before any change. */
  failing: readonly string[];
  hasEarlierWork: boolean;
  neighbours: readonly Neighbour[];
  asked: Asked | undefined;
  /** The last verdict. Only an attempt that a person asked for has one. */
  feedback: string | undefined;
  conflicts: readonly string[];
  left: { minutes: number; dollars: number; turns: number };
};

function judgingSection({ goal, failing }: Situation): string {
  const commands = goal.verify.map(({ run, repeat }) => {
    const notes = [
      usesItem(run) && "once for each item, with $ITEM set",
      repeat > 1 && `${repeat} times, and every run must pass`,
      failing.includes(run) && "it fails before your change",
    ];
    return `\`${run}\`${notes.some(Boolean) ? ` (${notes.filter(Boolean).join("; ")})` : ""}`;
  });
  return paragraphs(
    "# How it is judged",
    `You are finished when: ${goal.stop}`,
    "When you stop, nightloop takes the files as you left them and judges them itself, in a clean sandbox. What you say cannot make a change pass, and there is no second try. These commands must pass there:",
    list(commands),
    `You may change only paths that match these patterns (\`!\` excludes):\n${list(goal.scope)}`,
    "Manifests, lockfiles, test and lint configuration, the scripts behind the commands above, and agent instructions are off limits unless a pattern names the file itself. Workflows always are. One stray edit or leftover scratch file fails the whole task, so keep scratch files in /tmp and run `nightloop-scope`, which lists such edits, before you finish.",
    `The change may have at most ${plural(goal.budget.lines, "changed line")} and no credential.`,
    "Existing tests are the maintainers' record of what must keep working. Do not skip, delete or loosen them, suppress lint or type errors, or make the code behave differently under test. If the task really changes what a test should expect, update that test and say so in your summary.",
  );
}

function askedSection({ asked, feedback, conflicts }: Situation): string | undefined {
  if (!asked) return undefined;
  return paragraphs(
    "# Why you are back",
    "Your earlier work is committed and is on a pull request. Build on it; what you change now becomes one more commit there. Your summary replaces the earlier one, so make it cover the whole pull request.",
    feedback && `This is how it was last judged:\n${quoted("verdict", feedback)}`,
    asked.merge !== undefined && "The default branch has been merged in.",
    conflicts.length > 0 &&
      `These files conflict with it. Resolve each so that both sides' intent survives, and leave no markers:\n${list(conflicts)}`,
    asked.guidance &&
      `Maintainers ${asked.isRevision ? "ask for these changes" : "add this"}, which outranks the task where they differ:\n${quoted("request", asked.guidance)}`,
  );
}

function methodSection({ hosts, goal, neighbours }: Situation): string {
  return paragraphs(
    "# How to work",
    list([
      "Read the code involved and follow the repository's own instructions and conventions.",
      "Reproduce the problem first. Where tests are in scope, add one that fails without your change and passes with it, through the real code path.",
      "Fix the cause, with the smallest change that does the whole task. Leave unrelated code as it is: someone will review every line.",
      "Where the task is silent on a detail, choose what its author would most likely want, and mention the choice.",
      "Run the commands above, then read your own `git diff`, before you finish. You need not commit.",
      `Dependencies are installed. ${hosts.length > 0 ? `The only hosts you can reach are ${hosts.join(", ")}.` : "There is no network."} The git history is one commit deep.`,
    ]),
    neighbours.length > 0 &&
      `Other open pull requests change these files. Edit them only as far as your task needs, to keep conflicts few:\n${list(neighbours.map(({ pull, files }) => `#${pull}: ${files.join(", ")}`))}`,
    goal.pause.when && `The maintainers want you to stop and say so if this happens: ${goal.pause.when}`,
  );
}

function endingSection({ brief, left }: Situation): string {
  const flagged =
    brief.items.length > 0
      ? "each item that you could not finish, named exactly as listed above, with the reason"
      : "each part of the task that you left undone, with the reason";
  return paragraphs(
    "# How to finish",
    "As your last action, write one JSON object to the file named by the environment variable NIGHTLOOP_REPORT:",
    '{"status": "done", "summary": "…", "flagged": [{"item": "…", "reason": "…"}]}',
    list([
      "`status` is `done` when the task is complete and the commands pass; `continue` if you made progress and want another turn; or `blocked` if it cannot be done properly within these rules.",
      "`summary` goes on the pull request, for a reviewer with one minute. In a few plain sentences: what was wrong, what you changed and why, and anything they should look at closely.",
      `\`flagged\` lists ${flagged}. Each report replaces the last, so list them all each time, and leave it empty if there is none.`,
    ]),
    "`blocked` is a good outcome when it is true: the task contradicts itself or a test, needs a file outside the scope, or needs access or a decision that you lack. Your work so far is kept, and a person reads your summary, so say exactly what you need, and give the number of any issue that must be done first. That is worth far more to them than a change that only looks finished.",
    budgetLine(left),
  );
}

function budgetLine(left: Situation["left"]): string {
  return `You have ${plural(Math.max(1, Math.floor(left.minutes)), "minute")}, ${dollars(left.dollars)} of model use and ${plural(left.turns, "turn")} left, counting this one.`;
}

function badReportLine({ badReport }: Account): string | undefined {
  return badReport && `The report from your last turn ${badReport}, so it could not be read. Write it again.`;
}

export function openingPrompt(situation: Situation): string {
  const { account, hasEarlierWork } = situation;
  return `${paragraphs(
    "You are working alone on the repository in the current directory. Nobody is watching and nobody can answer questions. Your change becomes a pull request that a maintainer reads in the morning.",
    taskSection(situation.brief, situation.goal.issues !== undefined),
    judgingSection(situation),
    methodSection(situation),
    askedSection(situation),
    (hasEarlierWork || account.summaries.length > 0) &&
      "# So far\n\nYou have worked on this before, and that work is in the working tree. See `git status`, and carry on from there.",
    ...account.summaries.map((summary) => quoted("your_earlier_summary", clip(summary, 4000))),
    badReportLine(account),
    endingSection(situation),
  )}\n`;
}

/** For an agent that still has the opening prompt in its conversation. */
export function nextPrompt({ account, left }: Situation): string {
  return `${paragraphs(
    "Carry on with the task, under the same rules. Your edits are still in the working tree, but /tmp and any processes you started are gone.",
    badReportLine(account),
    `Finish by writing your report to the file named by NIGHTLOOP_REPORT, as before. ${budgetLine(left)}`,
  )}\n`;
}
