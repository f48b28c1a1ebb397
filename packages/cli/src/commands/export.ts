import type { Command } from "commander";
import type { SearchIndex } from "#indexer/search/types";
import { addExamples } from "../options/flag.js";
import { addDatabaseFlag, type StoreOptions } from "../options/store.js";
import { Progress } from "../output/progress.js";
import { counted, printJson } from "../output/terminal.js";
import { withIndex } from "../wiring/local-index.js";

export function define(program: Command): void {
  const command = program
    .command("export")
    .summary("print every served entry as JSON Lines")
    .description(
      "Print every served entry as JSON Lines. `ardex import` reads it back, each entry under its own source.",
    )
    .option("--json", "accepted for symmetry: the output is always JSON Lines")
    .action((options: StoreOptions) => withIndex(options.db, exportEntries));
  addDatabaseFlag(command);
  addExamples(command, ["ardex export > entries.jsonl"]);
}

async function exportEntries(index: SearchIndex): Promise<void> {
  const progress = new Progress();
  // On one terminal, the bar would break into the entries.
  const total = progress.isShown && !process.stdout.isTTY ? index.size() : 0;
  let printed = 0;
  for (const entry of index.entries()) {
    await printJson(entry);
    if (total > 0 && ++printed % 100 === 0) progress.update(counted(printed, "entry", "entries"), printed / total);
  }
  progress.end();
}
