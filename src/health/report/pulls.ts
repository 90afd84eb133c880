import type { Reason, Task } from "../../task/task.ts";

export type ByReason = Partial<Record<Reason | "unknown", number>>;

export type OpenPull = {
  number: number;
  title: string;
  goal: string;
  state: "ready" | "draft" | "parked" | "in-progress";
  reason: Reason | null;
  since: string;
};

/** Each PR is in one count: merged or closed within the period, or else open at its end. */
export type Pulls = {
  merged: number;
  closed: number;
  waiting: number;
  parked: number;
  inProgress: number;
  parkedByReason: ByReason;
  /** Of the closed ones, those that had been parked. */
  closedByReason: ByReason;
  /** Oldest first. */
  open: OpenPull[];
};

export function closedWithin(tasks: readonly Task[], since: number, until: number): Task[] {
  return tasks.filter(({ pull, closed }) => pull !== undefined && closed && closed.at >= since && closed.at <= until);
}

export function pullsOf(tasks: readonly Task[], since: number, until: number): Pulls {
  const ended = closedWithin(tasks, since, until);
  const closed = ended.filter((task) => !task.closed?.merged);
  const unfinished = tasks.filter(
    (task) => task.pull !== undefined && task.startedAt <= until && (!task.closed || task.closed.at > until),
  );
  const open = unfinished.map(openPull).sort((a, b) => a.since.localeCompare(b.since));
  const count = (state: OpenPull["state"]): number => open.filter((pull) => pull.state === state).length;
  return {
    merged: ended.length - closed.length,
    closed: closed.length,
    waiting: count("ready") + count("draft"),
    parked: count("parked"),
    inProgress: count("in-progress"),
    parkedByReason: byReason(unfinished),
    closedByReason: byReason(closed),
    open,
  };
}

function openPull({ pull = 0, title, goal, progress, reviewableAt, settledAt, startedAt }: Task): OpenPull {
  const verdict = progress.at === "settled" ? progress : undefined;
  const since = new Date(reviewableAt ?? settledAt ?? startedAt).toISOString();
  return {
    number: pull,
    title,
    goal,
    state: verdict?.outcome ?? "in-progress",
    reason: verdict?.reason ?? null,
    since,
  };
}

/** Commonest first. */
function byReason(tasks: readonly Task[]): ByReason {
  const counts = new Map<string, number>();
  for (const { progress } of tasks) {
    if (progress.at !== "settled" || progress.outcome !== "parked") continue;
    const reason = progress.reason ?? "unknown";
    counts.set(reason, (counts.get(reason) ?? 0) + 1);
  }
  return Object.fromEntries([...counts].sort((a, b) => b[1] - a[1]));
}
