import { firstText } from "#protocol/json";
import type { SourceDocument } from "#protocol/snapshot";
import { DAY } from "#protocol/time";

/** Where a kept document's redirects ended. */
export function finalUrlOf(document: SourceDocument): string {
  return firstText(document.notes?.finalUrl) ?? document.url;
}

/** What the last crawl kept, and what this one keeps for the next. A document that is not kept again is forgotten. */
export class Memory {
  readonly #before = new Map<string, SourceDocument>();
  readonly #beforeByFinalUrl = new Map<string, SourceDocument>();
  readonly #unread = new Map<string, SourceDocument>();
  readonly #kept = new Map<string, SourceDocument>();
  readonly #graceMs: number;
  readonly #time: number;

  constructor(previous: SourceDocument[], time: number, graceDays: number) {
    this.#time = time;
    this.#graceMs = graceDays * DAY;
    for (const document of previous) {
      if (document.notes?.unread) {
        this.#unread.set(finalUrlOf(document), document);
        continue;
      }
      this.#before.set(document.url, document);
      if (document.body) this.#beforeByFinalUrl.set(finalUrlOf(document), document);
    }
  }

  /** The last good copy of what was asked for at this URL, however old. */
  before(url: string): SourceDocument | undefined {
    return this.#before.get(url);
  }

  /** The last good copy that this very URL served, whatever redirected to it. */
  servedAt(url: string): SourceDocument | undefined {
    return this.#beforeByFinalUrl.get(url);
  }

  /** What this very URL served that no reader knew. It is no good copy, and is kept only for a 304 to refer to. */
  unreadAt(url: string): SourceDocument | undefined {
    return this.#unread.get(url);
  }

  graceEndOf(document: SourceDocument): number {
    return document.goodAt + this.#graceMs;
  }

  /** The last good copy, while it may still stand in for a document that fails. */
  recall(url: string): SourceDocument | undefined {
    const document = this.#before.get(url);
    return document && this.#time <= this.graceEndOf(document) ? document : undefined;
  }

  keep(document: SourceDocument): void {
    this.#kept.set(document.url, document);
  }

  documents(): SourceDocument[] {
    return [...this.#kept.values()].sort((one, other) => (one.url < other.url ? -1 : 1));
  }
}
