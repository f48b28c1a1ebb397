import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import PQueue from "p-queue";

const MOST_HOSTS_REMEMBERED = 10_000;

/** Gives the host to the next in line. `requested` starts the gap; a turn that sent nothing needs none. */
export type EndTurn = (requested: boolean) => void;

/** One request in flight to a host, with a gap after each, across every visit of this process. */
export class Turns {
  private readonly queues = new Map<string, PQueue>();
  private readonly endedAt = new LRUCache<string, number>({ max: MOST_HOSTS_REMEMBERED });

  take(host: string, gapMs: number, signal?: AbortSignal): Promise<EndTurn> {
    return new Promise((grant, refuse) => {
      const turn = async (): Promise<void> => {
        await this.waitOutGap(host, gapMs, signal);
        if (await new Promise<boolean>(grant)) this.endedAt.set(host, performance.now());
      };
      this.queueOf(host).add(turn, { signal }).catch(refuse);
    });
  }

  private async waitOutGap(host: string, gapMs: number, signal?: AbortSignal): Promise<void> {
    const wait = (this.endedAt.get(host) ?? Number.NEGATIVE_INFINITY) + gapMs - performance.now();
    if (wait > 0) await sleep(Math.ceil(wait), undefined, { signal });
  }

  private queueOf(host: string): PQueue {
    const queue = this.queues.get(host) ?? new PQueue({ concurrency: 1 }).on("idle", () => this.queues.delete(host));
    this.queues.set(host, queue);
    return queue;
  }
}
