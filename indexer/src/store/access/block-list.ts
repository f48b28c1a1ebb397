import { all, type Steps } from "../engine.js";

export function* listBlocks(): Steps<string[]> {
  return (yield* all<{ target: string }>("SELECT target FROM blocks ORDER BY target")).map(({ target }) => target);
}

/** The blocks that bear on these hosts and identifiers. A long block list is never read whole. */
export function* blocksAmong(hosts: (string | undefined)[], identifiers: string[] = []): Steps<Set<string>> {
  const targets = new Set(identifiers);
  for (const host of new Set(hosts)) {
    const labels = host?.split(".") ?? [];
    for (let start = 0; start < labels.length - 1; start++) targets.add(labels.slice(start).join("."));
  }
  if (targets.size === 0) return targets;
  const rows = yield* all<{ target: string }>("SELECT target FROM blocks WHERE target IN (?)", [...targets]);
  return new Set(rows.map(({ target }) => target));
}
