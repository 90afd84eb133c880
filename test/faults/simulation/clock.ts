import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;

/** A process. Its timers never fire once it is dead, and wait while it is frozen. */
export type Owner = { dead: boolean; frozenUntil: number };
type Timer = { at: number; owner: Owner | undefined; fire: () => void; every?: number; unref: () => Timer };

/** Takes over this process's time and randomness, so that a seed alone decides what happens in what order. */
export class Clock {
  now = Date.UTC(2027, 0, 4, 1);
  /** Whose code is running. Only one timer's work runs at a time, so whatever it starts is theirs too. */
  running: Owner | undefined;
  readonly #timers = new Set<Timer>();
  #seed: number;

  constructor(seed: number) {
    this.#seed = seed;
    const clear = (timer: Timer) => this.#timers.delete(timer);
    Object.assign(globalThis, {
      setTimeout: (fire: () => void, ms: number) => this.#add(fire, ms),
      setInterval: (fire: () => void, ms: number) => this.#add(fire, ms, ms),
      clearTimeout: clear,
      clearInterval: clear,
    });
    Object.assign(timers, { setTimeout: (ms: number) => this.sleep(ms) });
    syncBuiltinESMExports();
    Date.now = () => this.now;
    performance.now = () => this.now;
    Math.random = () => this.random();
  }

  /** Mulberry32. */
  random() {
    this.#seed = (this.#seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#seed ^ (this.#seed >>> 15), 1 | this.#seed);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  pick<T>(choices: readonly T[]) {
    return choices[Math.floor(this.random() * choices.length)];
  }

  sleep(ms: number) {
    return new Promise<void>((wake) => this.#add(wake, ms));
  }

  /** A request that has left arrives, whatever becomes of its sender. */
  async travel(ms: number) {
    const sender = this.running;
    await new Promise<void>((arrive) => Object.assign(this.#add(arrive, ms), { owner: undefined }));
    this.running = sender;
  }

  startAs(owner: Owner, fire: () => void) {
    this.#add(fire, this.random() * 5 * SECOND).owner = owner;
  }

  #add(fire: () => void, ms: number, every?: number) {
    const timer: Timer = { at: this.now + Math.ceil(ms), owner: this.running, fire, every, unref: () => timer };
    this.#timers.add(timer);
    return timer;
  }

  /** Fires the next timer and lets all that follows from it happen. */
  async step() {
    const dueAt = ({ at, owner }: Timer) => Math.max(at, owner?.frozenUntil ?? 0);
    let next: Timer | undefined;
    for (const timer of this.#timers) {
      if (timer.owner?.dead) this.#timers.delete(timer);
      else if (!next || dueAt(timer) < dueAt(next)) next = timer;
    }
    if (!next) throw new Error("A run is waiting for something that will never happen.");
    this.now = Math.max(this.now, dueAt(next));
    if (next.every) next.at = this.now + next.every;
    else this.#timers.delete(next);
    this.running = next.owner;
    next.fire();
    // The verifier's scripts are real files, and no time may pass while they are read.
    do await new Promise(setImmediate);
    while (process.getActiveResourcesInfo().some((resource) => resource.includes("Req")));
    this.running = undefined;
  }
}
