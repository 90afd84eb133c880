import type { Label } from "../github/pulls.ts";
import { PULL_LABEL, type Reason, type Task } from "../task/task.ts";
import { PARKED } from "./advice.ts";

const OURS: Label = { name: PULL_LABEL, color: "1d2d50", description: "Opened by nightloop" };
const IS_PARKED: Label = {
  name: "nightloop:parked",
  color: "b60205",
  description: "Something failed, and a person decides what happens next",
};
const CONFLICTS: Label = {
  name: "nightloop:conflict",
  color: "fbca04",
  description: "Conflicts with the base. Comment /nightloop resume to have it resolved",
};
const REASON_PREFIX = "parked:";

function reasonLabel(reason: Reason): Label {
  return { name: REASON_PREFIX + reason, color: "e99695", description: `Parked: ${PARKED[reason].headline}` };
}

export function labelsOf({ progress, conflicts }: Task): Label[] {
  const labels = [OURS];
  if (progress.at === "settled" && progress.reason) labels.push(IS_PARKED, reasonLabel(progress.reason));
  if (conflicts) labels.push(CONFLICTS);
  return labels;
}

/** These come and go with the task's state. Any other label is a person's, and stays. */
export function isStateLabel(name: string): boolean {
  return name === IS_PARKED.name || name === CONFLICTS.name || name.startsWith(REASON_PREFIX);
}
