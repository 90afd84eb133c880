import { CRITERIA, LABEL } from "../../rig/sample.ts";
import type { Clock } from "./clock.ts";
import type { Git } from "./git.ts";
import { type Hub, MAIN, type OpenIssue } from "./github.ts";
import type { Promises } from "./promises.ts";
import { QUALITIES } from "./workshop.ts";

type Scene = { clock: Clock; git: Git; hub: Hub; promises: Promises };
/** Gives what was done, or nothing if there was nothing to do it to. */
type Act = (scene: Scene) => string | undefined;

function onIssue(act: (issue: OpenIssue, scene: Scene) => unknown): Act {
  return (scene) => {
    const issue = scene.clock.pick(scene.hub.issues);
    if (issue) act(issue, scene);
    return issue && `#${issue.number}`;
  };
}

function onBranch(act: (ref: string, scene: Scene) => unknown): Act {
  return (scene) => {
    const ref = scene.clock.pick([...scene.git.refs.keys()].filter((name) => name.startsWith("refs/heads/nightloop/")));
    if (ref) act(ref, scene);
    scene.hub.followBranches();
    return ref;
  };
}

function onPull(act: (pull: Hub["pulls"][number], scene: Scene) => unknown): Act {
  return (scene) => {
    const pull = scene.clock.pick(scene.hub.pulls.filter(({ state }) => state === "open"));
    if (pull) act(pull, scene);
    return pull && `#${pull.number}`;
  };
}

function label(issue: OpenIssue, { promises }: Scene) {
  Object.assign(issue, { labels: [LABEL], listedAt: Date.now() });
  issue.labellings.push({ label: LABEL, actor: "maintainer", at: Date.now() });
  promises.vouchedFor(issue.body);
}

function edit(actor: string): Act {
  return onIssue((issue, { hub, promises }) => {
    issue.body = `Wording ${hub.nextNumber()} by ${actor}.\n\n${CRITERIA}`;
    issue.edits.push({ actor, at: Date.now() });
    if (actor === "maintainer") promises.vouchedFor(issue.body);
  });
}

function command(author: string, text: string): Act {
  return onPull(({ number, branch }, { hub, promises }) => {
    hub.comment(number, author, `/nightloop ${text}`);
    if (author === "maintainer") promises.asked(branch, text);
  });
}

function commit(ref: string, quality: string, { git, hub }: Scene) {
  const [parent, path] = [git.refs.get(ref) as string, `src/person-${hub.nextNumber()}.txt`];
  git.refs.set(ref, git.commit([parent], { ...git.files(parent), [path]: git.blob(`${quality}\n`) }, path));
  return path;
}

export const PEOPLE = {
  open(scene) {
    const number = scene.hub.nextNumber();
    const issue: OpenIssue = {
      ...{ number, title: `Issue ${number}`, body: `Wording ${number} by maintainer.\n\n${CRITERIA}`, open: true },
      ...{ labels: [], labellings: [], edits: [], comments: [], listedAt: 0 },
      ...{ assigned: false, isParent: false, openBlockers: [], openPulls: [] },
    };
    scene.hub.issues.push(issue);
    label(issue, scene);
    return `#${number}`;
  },
  relabel: onIssue(label),
  unlabel: onIssue((issue) => issue.labels.pop()),
  closeIssue: onIssue((issue) => Object.assign(issue, { open: false })),
  edit: edit("maintainer"),
  outsiderEdit: edit("outsider"),
  push: onBranch((ref, scene) => commit(ref, scene.clock.pick(QUALITIES.slice(2)), scene)),
  pushMain: (scene) => commit(MAIN, "good", scene),
  deleteBranch: onBranch((ref, { git }) => git.refs.delete(ref)),
  closePull: onPull((pull) => Object.assign(pull, { state: "closed", closedAt: Date.now() })),
  merge: onPull((pull, { git }) => {
    const main = git.refs.get(MAIN) as string;
    git.refs.set(MAIN, git.commit([main, pull.head], git.merged(main, pull.head), "Merge"));
    Object.assign(pull, { state: "merged", closedAt: Date.now() });
  }),
  resume: command("maintainer", "resume"),
  revise: command("maintainer", "revise Do it another way."),
  recheck: command("maintainer", "recheck"),
  pause: command("maintainer", "pause"),
  outsiderResume: command("outsider", "resume"),
} satisfies Record<string, Act>;
