import { messageOf } from "#protocol/json";
import type { Services } from "../services.js";

/** Undefined when there is no model, or it is slow or down. The search is then lexical. */
export async function embedQuery(
  services: Pick<Services, "embedQuery" | "log">,
  text: string,
): Promise<Float32Array | undefined> {
  try {
    return await services.embedQuery?.(text);
  } catch (error) {
    services.log.debug({ cause: messageOf(error) }, "searching without the embedding model");
    return undefined;
  }
}
