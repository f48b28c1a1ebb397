import PQueue from "p-queue";

/** Throws the first failure only once every task has ended, so that none outlives its step. */
export async function runAll(tasks: (() => Promise<void>)[], concurrency: number): Promise<void> {
  const queue = new PQueue({ concurrency });
  const results = await Promise.allSettled(tasks.map((task) => queue.add(task)));
  const failed = results.find((result) => result.status === "rejected");
  if (failed) throw failed.reason;
}
