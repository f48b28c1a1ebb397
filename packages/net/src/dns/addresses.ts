import { lookup } from "node:dns/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { fixedAddressOf } from "../hosts.js";
import { NetError } from "../types.js";
import type { Resolver } from "./resolver.js";

const AAAA_WAIT_MS = 250;

/**
 * At least one address, or a NetError. `system` also reads the hosts file and search domains, but runs on libuv's
 * few threads, where a handful of dead domains would stall a wide crawl.
 */
export type Resolve = (host: string, by: "dns" | "system") => Promise<[string, ...string[]]>;

export function createResolve(resolver: Resolver, { dnsOnly }: { dnsOnly: boolean }): Resolve {
  return async (host, by) => {
    const fixed = fixedAddressOf(host);
    if (fixed) return fixed === host ? [fixed] : [fixed, "::1"];
    const [first, ...others] = await (dnsOnly || by === "dns" ? askDns(resolver, host) : askSystem(host));
    if (!first) throw new NetError("no-such-host", `${host} has no address in DNS`);
    return [first, ...others];
  };
}

async function askDns(resolver: Resolver, host: string): Promise<string[]> {
  const [four, six] = [resolver.query<string>(host, "A"), resolver.query<string>(host, "AAAA")];
  // Some resolvers never answer AAAA, so an IPv4 address waits only briefly for it (RFC 8305).
  const withoutSix = four.then(
    (found) => (found.length > 0 ? sleep(AAAA_WAIT_MS, [], { ref: false }) : six),
    () => six,
  );
  const results = await Promise.allSettled([four, Promise.race([six, withoutSix])]);
  const addresses = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
  const failed = results.find((result) => result.status === "rejected");
  if (failed && addresses.length === 0) throw failed.reason;
  return addresses;
}

async function askSystem(host: string): Promise<string[]> {
  try {
    return (await lookup(host, { all: true })).map(({ address }) => address);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === "ENOTFOUND") return [];
    throw new NetError("unreachable", `the look-up of ${host} failed: ${code}`, { cause });
  }
}
