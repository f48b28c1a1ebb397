/** Rows are scored this many slots at a time, so that their sums stay in the processor's nearest caches. */
export const WINDOW_BITS = 13;

/** The rows that match a query, as slots and matches side by side. It is reused from query to query. */
export class Matches {
  slots: Int32Array = new Int32Array(0);
  values: Float32Array = new Float32Array(0);
  count = 0;
  /** So many come window by window. The rest were added one at a time. */
  #ordered = 0;
  readonly #added = new Map<number, number>();

  reserve(capacity: number): void {
    if (this.slots.length >= capacity) return;
    this.slots = new Int32Array(capacity);
    this.values = new Float32Array(capacity);
  }

  /** Takes the first `count` items of the arrays, which the scorer has filled, as the whole content. */
  settle(count: number): void {
    this.count = count;
    this.#ordered = count;
    this.#added.clear();
  }

  of(slot: number): number {
    return this.values[this.#find(slot)] ?? 0;
  }

  add(slot: number, match: number): void {
    let at = this.#find(slot);
    if (at < 0) {
      at = this.count++;
      this.#added.set(slot, at);
      this.slots[at] = slot;
      this.values[at] = 0;
    }
    this.values[at] = (this.values[at] as number) + match;
  }

  #find(slot: number): number {
    const start = this.#startOf(slot >> WINDOW_BITS);
    const within = this.slots.subarray(start, this.#startOf((slot >> WINDOW_BITS) + 1)).indexOf(slot);
    return within < 0 ? (this.#added.get(slot) ?? -1) : start + within;
  }

  #startOf(window: number): number {
    let [low, high] = [0, this.#ordered];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.slots[middle] as number) >> WINDOW_BITS < window) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
