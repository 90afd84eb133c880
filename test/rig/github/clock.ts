const HEAD_START_SECONDS = 12 * 3600;

export type Clock = ReturnType<typeof createClock>;

/** Starts in the past, so that however much a test seeds, it all predates the first run. */
export function createClock() {
  const wall = () => Math.floor(Date.now() / 1000);
  let last = wall() - HEAD_START_SECONDS;
  let live = false;
  return {
    /** GitHub's times are whole seconds. No two acts share one, so their order is never in doubt. */
    tick() {
      last = Math.max(last + 1, live ? wall() : 0);
      return new Date(last * 1000).toISOString().replace(".000", "");
    },
    /** From now on, never lag behind the real time. */
    catchUp() {
      live = true;
    },
    advance(seconds: number) {
      last = Math.max(last, live ? wall() : 0) + Math.ceil(seconds);
    },
  };
}
