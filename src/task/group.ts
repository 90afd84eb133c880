/** Items with no key are left out. */
export function group<T, K>(items: T[], key: (item: T) => K | undefined): Map<K | undefined, T[]> {
  const groups = new Map<K | undefined, T[]>();
  for (const item of items) {
    const name = key(item);
    if (name === undefined) continue;
    const members = groups.get(name);
    if (members) members.push(item);
    else groups.set(name, [item]);
  }
  return groups;
}
