import type { Snapshot } from "#protocol/snapshot";
import { MINUTE } from "#protocol/time";
import { createRateLimiter } from "../../access/rate-limiter.js";
import { ApiError } from "../../http/errors.js";
import type { Services } from "../../services.js";

const CHECKS_PER_CLIENT = 10;
/** However many clients ask, so that the registry cannot be turned on one site. */
const CHECKS_PER_SOURCE = 20;
const WINDOW_MS = 5 * MINUTE;
const CHECKS_AT_ONCE = 3;

export type Checker = (source: string, asker: { client: string; operator: boolean }) => Promise<Snapshot>;

/** Runs "check now" within its limits. Those who ask while a source is being checked share that check. */
export function createChecker({ check, now }: Pick<Services, "check" | "now">): Checker {
  const spendForClient = createRateLimiter({ limit: CHECKS_PER_CLIENT, windowMs: WINDOW_MS, now, what: "checks" });
  const spendForSource = createRateLimiter({
    limit: CHECKS_PER_SOURCE,
    windowMs: WINDOW_MS,
    now,
    what: "checks of this domain",
  });
  // Kept apart, because an operator's check may reach further than a visitor may see.
  const running = { anonymous: new Map<string, Promise<Snapshot>>(), operator: new Map<string, Promise<Snapshot>>() };

  return (source, { client, operator }) => {
    const asker = operator ? "operator" : "anonymous";
    const checks = running[asker];
    if (!operator) spendForClient(client);
    const shared = checks.get(source);
    if (shared) return shared;
    if (checks.size >= CHECKS_AT_ONCE) {
      throw new ApiError(503, "other checks are running: try again shortly", { headers: { "retry-after": "10" } });
    }
    if (!operator) spendForSource(source);
    const started = check(source, asker).finally(() => checks.delete(source));
    checks.set(source, started);
    return started;
  };
}
