const RULE = /^@?([^\s:=#][^:=\n]*):(?!=)(.*)\n((?:(?:[ \t].*|#.*|)\n)*)/gm;

/** The commands of a Makefile's or justfile's named targets, or else its first, and of all that they depend on. */
export function recipesFor(source: string, named: readonly string[]): string {
  const rules = [...`${source.replace(/\r?\n/g, "\n").replaceAll("\\\n", " ")}\n`.matchAll(RULE)].map(
    ([, targets = "", needs = "", body = ""]) => ({
      targets: targets.split(/\s+/),
      needs: needs.split(/[\s()]+/),
      body: body.replace(/^[ \t]+[@+-]*/gm, ""),
    }),
  );
  const goal =
    /^\.DEFAULT_GOAL\s*[:?]?=\s*(\S+)/m.exec(source)?.[1] ??
    rules.find(({ targets }) => !targets[0]?.startsWith("."))?.targets[0];
  const wanted = new Set(named.length > 0 ? named : [goal]);
  const isOneShell = /^\.ONESHELL\s*:/m.test(source);
  const bodies: string[] = [];
  for (const target of wanted) {
    for (const { needs, body } of rules.filter(({ targets }) => targets.includes(target ?? ""))) {
      bodies.push(asScript(body, isOneShell));
      for (const need of needs) if (need) wanted.add(need);
    }
  }
  return bodies.join("\n");
}

/** Each line of a recipe has a shell of its own, unless the file or a `#!` line says otherwise. */
function asScript(body: string, isOneShell: boolean): string {
  const commands = body.replace(/\$[({]MAKE[)}]/g, "make");
  const shells = isOneShell || body.startsWith("#!") ? [commands] : commands.split("\n");
  return shells.map((shell) => `(\n${shell}\n)`).join("\n");
}
