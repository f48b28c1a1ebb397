import type { Operation } from "#protocol/entry";
import { DEFAULT_LIMITS } from "#protocol/limits";
import { nestsDeeper } from "#protocol/parse-json";
import { readOperations } from "./operations.js";
import { Reading } from "./reading.js";
import { draftOfTool, toolsIn } from "./tool.js";
import { sizeOf } from "./values.js";

/** The `tools` of a live server's `tools/list`, all pages together, within the same bounds as a card's. */
export function operationsOfTools(tools: unknown): Operation[] {
  const readable = toolsIn(tools).filter((tool) => !nestsDeeper(tool, DEFAULT_LIMITS.valueDepth));
  const reading = new Reading({ limits: DEFAULT_LIMITS });
  reading.begin(undefined, sizeOf(readable));
  return readOperations(readable, draftOfTool, reading).operations ?? [];
}
