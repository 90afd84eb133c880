import type { Usage } from "../types.ts";
import type { Charge } from "./meter.ts";

const MAX_PARALLEL = 16;
const MAX_UNPRICED = 10;

type Claim = { ceiling(): number };

/** A request starts only if the budget would outlast all those under way, so spend passes it by one at most. */
export class Budget {
  readonly #dollars: number;
  readonly #usage: Usage = { dollars: 0, inputTokens: 0, outputTokens: 0, requests: 0 };
  readonly #unpriced = new Set<string>();
  readonly #open = new Set<Claim>();
  readonly #waiting: (() => void)[] = [];

  constructor(dollars: number) {
    this.#dollars = dollars;
  }

  usage(): Usage {
    return { ...this.#usage };
  }

  unpricedModels(): string[] {
    return [...this.#unpriced];
  }

  /** Waits for room. False if the budget is spent; otherwise `settle` must follow. */
  async admit(claim: Claim): Promise<boolean> {
    while (this.#usage.dollars < this.#dollars) {
      const committed = [...this.#open].reduce((sum, open) => sum + open.ceiling(), this.#usage.dollars);
      if (committed < this.#dollars && this.#open.size < MAX_PARALLEL) {
        this.#open.add(claim);
        return true;
      }
      await new Promise<void>((wake) => this.#waiting.push(wake));
    }
    return false;
  }

  settle(claim: Claim, charge: Charge | undefined): void {
    if (charge) {
      this.#usage.dollars += charge.dollars;
      this.#usage.inputTokens += charge.inputTokens;
      this.#usage.outputTokens += charge.outputTokens;
      this.#usage.requests += 1;
      if (charge.unpriced && this.#unpriced.size < MAX_UNPRICED) this.#unpriced.add(charge.unpriced);
    }
    this.#open.delete(claim);
    for (const wake of this.#waiting.splice(0)) wake();
  }
}
