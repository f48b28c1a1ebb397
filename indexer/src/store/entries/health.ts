import type { Health, IndexedEntry } from "#protocol/entry";

export type HealthByUrl = ReadonlyMap<string, Health>;

const BEST_FIRST: Health[] = ["up", "auth-required", "down"];

export function withoutHealth(entry: IndexedEntry): IndexedEntry {
  if (!entry.ardex.health && !entry.ardex.endpoints?.some(({ health }) => health)) return entry;
  const { health: _, ...ardex } = entry.ardex;
  ardex.endpoints &&= ardex.endpoints.map(({ health: _, ...endpoint }) => endpoint);
  return { ...entry, ardex };
}

/** An entry is as well as its best endpoint, since a caller needs only one. Gives `entry` itself if none was probed. */
export function withHealth(entry: IndexedEntry, known: HealthByUrl): IndexedEntry {
  if (!hasEndpointAmong(entry, known)) return entry;
  const endpoints = entry.ardex.endpoints?.map((endpoint) => {
    const health = known.get(endpoint.url ?? "");
    return health ? { ...endpoint, health } : endpoint;
  });
  const health = BEST_FIRST.find((best) => endpoints?.some((endpoint) => endpoint.health === best));
  return { ...entry, ardex: { ...entry.ardex, endpoints, health } };
}

export function hasEndpointAmong(entry: IndexedEntry, urls: { has(url: string): boolean }): boolean {
  return entry.ardex.endpoints?.some(({ url }) => url !== undefined && urls.has(url)) ?? false;
}
