import type { Layer, Mount, View } from "../sandbox/types.ts";
import { type Booth, openBooth } from "./job.ts";
import type { Site } from "./site.ts";

/** A booth on a view that nothing has touched. */
export type Clean = { view: View; booth: Booth };

/** Clean sandboxes that are started while the agent works, so that judging need not wait for the engine. */
export class Spares {
  readonly #site: Site;
  #stock: { layer: string; clean: Promise<Clean> }[] = [];
  #cleared = new AbortController();

  constructor(site: Site) {
    this.#site = site;
  }

  /** Copies are not made ahead: together they could fill the disk. */
  stock(layer: Layer, count: number): void {
    const unwanted = AbortSignal.any([this.#site.signal, this.#cleared.signal]);
    while (this.#site.sandbox.overlays && this.#stock.length < count) {
      // One at a time, to leave the other cores to what is running.
      const clean = Promise.resolve(this.#stock.at(-1)?.clean).then(() => {
        // A run that is ending would wait for each to start, only to discard it.
        unwanted.throwIfAborted();
        return this.#open(layer, []);
      });
      // A failure is told to whoever takes it.
      clean.catch(() => {});
      this.#stock.push({ layer: layer.join(), clean });
    }
  }

  /** A spare if one fits, and otherwise a new one. The caller discards its view. */
  take(layer: Layer, mounts: readonly Mount[]): Promise<Clean> {
    const fits = mounts.length === 0 && this.#stock[0]?.layer === layer.join();
    return (fits && this.#stock.shift()?.clean) || this.#open(layer, mounts);
  }

  async clear(): Promise<void> {
    this.#cleared.abort();
    this.#cleared = new AbortController();
    await Promise.allSettled(this.#stock.splice(0).map(async ({ clean }) => (await clean).view.discard()));
  }

  async #open(layer: Layer, mounts: readonly Mount[]): Promise<Clean> {
    const view = await this.#site.sandbox.view(layer);
    return { view, booth: await openBooth(view, mounts) };
  }
}
