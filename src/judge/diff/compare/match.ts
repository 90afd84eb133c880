import { group } from "../../../task/group.ts";

/** Which item of the base became which item of the head. */
export class Matching<T> {
  readonly headOf = new Map<T, T>();
  readonly baseOf = new Map<T, T>();

  join(base: T, head: T): void {
    this.headOf.set(base, head);
    this.baseOf.set(head, base);
  }

  /** Joins, in order, the items that are still free and share a key. */
  by(bases: T[], heads: T[], key: (item: T, isBase: boolean) => string | undefined): void {
    const free = bases.filter((base) => !this.headOf.has(base));
    if (free.length === 0) return;
    const waiting = group(heads.filter((head) => !this.baseOf.has(head)).reverse(), (head) => key(head, false));
    for (const base of free) {
      const head = waiting.get(key(base, true))?.pop();
      if (head) this.join(base, head);
    }
  }
}
