import { setTimeout as sleep } from "node:timers/promises";
import { openDatabase } from "#indexer/database";
import { DEFAULT_API_LIMITS } from "#protocol/limits";
import { MINUTE, SECOND } from "#protocol/time";
import { ScratchIndex } from "./ardex.js";
import { bm25Engine, type Engine, miniSearchEngine } from "./baselines.js";
import type { LabelledSet } from "./data.js";
import { printHead, printRow } from "./table.js";

export interface Model {
  url: string;
  name: string;
}

const PATIENCE_MS = 5 * MINUTE;

export async function printRelevance(sets: LabelledSet[], model?: Model): Promise<void> {
  const printMeasure = async (label: string, measure: (set: LabelledSet) => Promise<number>): Promise<void> => {
    const scores: number[] = [];
    for (const set of sets) scores.push(await measure(set));
    const mean = scores.reduce((sum, score) => sum + score, 0) / scores.length;
    printRow(label, ...[...scores, mean].map((score) => score.toFixed(3)));
  };
  printHead("nDCG@10", ...sets.map(({ name }) => name), "Mean");
  await printMeasure("MiniSearch", (set) => meanNdcg(set, miniSearchEngine(set.entries)));
  await printMeasure("FTS5 `bm25()`", (set) => meanNdcg(set, bm25Engine(set.entries)));
  await printMeasure("Ardex", measureArdex);
  if (model) await printMeasure(`Ardex with ${model.name}`, (set) => measureArdex(set, model));
}

async function meanNdcg({ queries }: LabelledSet, engine: Engine): Promise<number> {
  let sum = 0;
  for (const { text, relevant } of queries) {
    const found = await engine(text.slice(0, DEFAULT_API_LIMITS.queryCharacters));
    let [gained, possible] = [0, 0];
    for (let rank = 0; rank < 10; rank++) {
      const discount = 1 / Math.log2(rank + 2);
      if (relevant.includes(found[rank] ?? "")) gained += discount;
      if (rank < relevant.length) possible += discount;
    }
    sum += gained / possible;
  }
  return sum / queries.length;
}

async function measureArdex(set: LabelledSet, model?: Model): Promise<number> {
  const index = new ScratchIndex();
  await index.import([set.catalog]);
  const server = await index.serve(
    model && ["--embeddings", model.url, "--embeddings-model", model.name, "--embeddings-timeout", String(MINUTE)],
  );
  try {
    if (model) await untilEmbedded(index.file);
    return await meanNdcg(set, server.search);
  } finally {
    await server.stop();
    index.remove();
  }
}

async function untilEmbedded(file: string): Promise<void> {
  const db = openDatabase(file);
  const countLeft = db
    .prepare<[], number>("SELECT (SELECT count(*) FROM search_rows) - count(*) FROM entry_vectors")
    .pluck();
  let [left, movedAt] = [countLeft.get(), Date.now()];
  while (left && Date.now() - movedAt < PATIENCE_MS) {
    await sleep(SECOND);
    if (countLeft.get() !== left) [left, movedAt] = [countLeft.get(), Date.now()];
  }
  db.close();
  if (left) throw new Error(`The model stopped answering with ${left} entries still to embed`);
}
