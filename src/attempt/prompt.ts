import { type Goal, usesItem } from "../contract/schema.ts";
import type { Withheld } from "../task/evidence.ts";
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
  /** Edits that the checkpoint could not hold. */
  lost: readonly Withheld[];
  left: { minutes: number; dollars: number; turns: number };
};

function judgingSection({ goal, failing }: Situation): string {
  const commands = goal.verify.map(({ run, repeat }) => {
    const notes = [
      usesItem(run) && "once for each item that you do not flag, with the environment variable ITEM set to it",
      repeat > 1 && `${repeat} times, and every run must pass`,
      failing.includes(run) && `it fails before your change${usesItem(run) ? ", for at least one item" : ""}`,
    ];
    return `${run.includes("\n") ? quoted("script", run.trim()) : `\`${run}\``}${notes.some(Boolean) ? ` (${notes.filter(Boolean).join("; ")})` : ""}`;
  });
  return paragraphs(
    "# How it is judged",
    `You are finished when: ${goal.stop}`,
    "When you stop, nightloop takes the files as you left them and judges them itself, in a clean sandbox. What you say cannot make a change pass, and a failure is not sent back to you. These commands must pass there, run by bash from the repository's root:",
    list(commands),
    `You may change only paths that match these patterns (\`!\` excludes):\n${list(goal.scope)}`,
    "Manifests, lockfiles, test and lint configuration, the scripts behind the commands above, and agent instructions are off limits unless a pattern names the file itself. Workflows are always off limits. One stray edit or leftover scratch file fails the whole task, so keep scratch files in /tmp and run `nightloop-scope`, which lists such edits, before you finish.",
    `The whole pull request may add and remove at most ${plural(goal.budget.lines, "line")} in all, and may hold no credential.`,
    "Existing tests are the maintainers' record of what must keep working. Do not skip, delete or loosen them, suppress lint or type errors, or make the code behave differently under test. If the task really changes what a test should expect, update that test and say so in your summary.",
  );
}

function askedSection({ asked, feedback, conflicts }: Situation): string | undefined {
  if (!asked) return undefined;
  return paragraphs(
    "# Why you are back",
    "Your earlier work is on a pull request and is part of HEAD, so `git diff` does not show it. People may have added to it: keep what they did. What you change now becomes one more commit there. Your summary replaces the earlier one, so make it cover the whole pull request.",
    feedback && `This is how it was last judged:\n${quoted("verdict", feedback)}`,
    asked.merge !== undefined && "The default branch has been merged in, so read files afresh before you edit them.",
    conflicts.length > 0 &&
      `These files conflict with it, though \`git status\` does not say so. Between the markers your side comes first and the default branch's second. A file with no markers is binary, or was deleted or renamed by one side. Resolve each so that both sides' intent survives, and leave no markers:\n${list(conflicts)}`,
    asked.guidance &&
      `${asked.isRevision ? "Maintainers ask for these changes. Make each, or say in your summary why you did not." : "This is why you were sent back."} What maintainers write here outranks the task, but not the rules on how it is judged:\n${quoted("request", asked.guidance)}`,
  );
}

function methodSection({ hosts, goal, neighbours, brief }: Situation): string {
  return paragraphs(
    "# How to work",
    list([
      "Read the code involved and follow the repository's own instructions and conventions.",
      goal.issues === undefined
        ? `Run the commands above first, to see where things stand.${brief.items.length > 0 ? " Then take the items one at a time. Other items are for other pull requests." : ""}`
        : "Reproduce the problem first. Where tests are in scope, add one that fails without your change and passes with it, through the real code path.",
      "Fix the cause, with the smallest change that does the whole task. Leave unrelated code as it is: someone will review every line.",
      "Where the task is silent on a detail, choose what its author would most likely want, and mention the choice.",
      "Run the commands above, then read your own `git diff`, before you finish. You need not commit.",
      `Dependencies are installed. ${hosts.length > 0 ? `The only hosts you can reach are ${hosts.join(", ")}.` : "There is no network."} The git history is one commit deep.`,
    ]),
    neighbours.length > 0 &&
      `Other open pull requests change these files, and you do not have their changes. Edit them only as far as your task needs, to keep conflicts few:\n${list(neighbours.map(({ pull, files }) => `#${pull}: ${files.join(", ")}`))}`,
    goal.pause.when && `The maintainers want you to stop, and report \`blocked\`, if this happens: ${goal.pause.when}`,
  );
}

function soFarSection({ account, hasEarlierWork, asked }: Situation): string | undefined {
  if (!hasEarlierWork && account.summaries.length === 0 && account.flagged.length === 0) return undefined;
  const uncommitted = asked
    ? "The working tree holds edits of yours that are not on the pull request, such as any that were kept off its branch. See `git status`, and undo those that `nightloop-scope` still lists."
    : "You have worked on this before, and that work is in the working tree. See `git status`, and carry on from there.";
  return paragraphs(
    "# So far",
    hasEarlierWork && uncommitted,
    account.summaries.length > 0 && "These are your earlier summaries, oldest first:",
    ...account.summaries.map((summary) => quoted("your_earlier_summary", clip(summary, 4000))),
    account.flagged.length > 0 &&
      `You have flagged these. List again those that should stay flagged:\n${list(account.flagged.map(({ item, reason }) => `${item}: ${clip(reason, 300)}`))}`,
  );
}

function endingSection({ brief, left }: Situation): string {
  const hasItems = brief.items.length > 0;
  const flagged = hasItems
    ? "each item that you could not finish, named exactly as listed above, with the reason. Undo your half-made edits for it and go on to the next: it is left for a person, and does not fail the others"
    : "each part of the task that you left undone, with the reason";
  return paragraphs(
    "# How to finish",
    "As your last action, write one JSON object to the file named by the environment variable NIGHTLOOP_REPORT:",
    '{"status": "done", "summary": "…", "flagged": [{"item": "…", "reason": "…"}]}',
    list([
      `\`status\` is \`done\` when ${hasItems ? "every item is finished or flagged" : "the task is complete"} and the commands pass; \`continue\` if you made progress and want another turn; or \`blocked\` if it cannot be done properly within these rules. Ending with no report counts as \`done\`, and two turns in a row that change no file end the attempt.`,
      "`summary` goes on the pull request, for a reviewer with one minute. Only your last one does, so cover all of your work. In a few plain sentences: what was wrong, what you changed and why, and anything they should look at closely.",
      `\`flagged\` lists ${flagged}. Each report replaces the last, so list them all each time, and write \`[]\` if there is none.`,
    ]),
    "`blocked` is a good outcome when it is true: the task contradicts itself or a test, needs a file outside the scope, or needs access or a decision that you lack. Your work so far is kept, and a person reads your summary, so say exactly what you need. That is worth far more to them than a change that only looks finished. If another issue must be done first, write its number after a # sign, and you will be sent back when it closes; when blocked, write no other issue's number that way.",
    budgetLine(left),
  );
}

function budgetLine(left: Situation["left"]): string {
  const last = left.turns === 1 ? " No other turn follows, so do not report `continue`." : "";
  return `You have ${plural(Math.max(1, Math.floor(left.minutes)), "minute")}, ${dollars(left.dollars)} of model use and ${plural(left.turns, "turn")} left, counting this one.${last}`;
}

function lostLine({ lost }: Situation): string | false {
  const edits = lost.map(({ path, why }) => `${path ?? "some files"}: ${why}`);
  return (
    edits.length > 0 &&
    `These edits of yours could not be saved, and are gone. Make them again without the cause, or flag them:\n${list(edits)}`
  );
}

function badReportLine({ badReport }: Account): string | undefined {
  return badReport && `The report from your last turn ${badReport}, so it could not be read. Write it again.`;
}

export function openingPrompt(situation: Situation): string {
  return `${paragraphs(
    "You are working alone on the repository in the current directory. Nobody is watching and nobody can answer questions. Your change becomes a pull request that a maintainer reads in the morning.",
    taskSection(situation.brief, situation.goal.issues !== undefined),
    judgingSection(situation),
    methodSection(situation),
    askedSection(situation),
    soFarSection(situation),
    lostLine(situation),
    badReportLine(situation.account),
    endingSection(situation),
  )}\n`;
}

/** For an agent that still has the opening prompt in its conversation. */
export function nextPrompt(situation: Situation): string {
  const { account, left } = situation;
  return `${paragraphs(
    "Carry on with the task, under the same rules. Your edits are in the working tree, but /tmp and any processes you started are gone. If you were interrupted, so are your commits and ignored files, and perhaps your very last edits: see `git status` and `git diff` first.",
    lostLine(situation),
    badReportLine(account),
    `Finish by writing your report to the file named by NIGHTLOOP_REPORT, as before. ${budgetLine(left)}`,
  )}\n`;
}
