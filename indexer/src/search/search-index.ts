import type { Database } from "better-sqlite3";
import { type Admission, refusalOf } from "#protocol/admission";
import type { Facet, FacetRequest, Query } from "#protocol/api";
import type { IndexedEntry } from "#protocol/entry";
import { type Condition, conditionsOf, holdsFor } from "../filter/conditions.js";
import { expandPath, readContext } from "../filter/context.js";
import { facetOf } from "./facets.js";
import { listEntries } from "./list.js";
import type { MirrorOptions } from "./memory/mirror.js";
import { Ranker } from "./ranker.js";
import { openReader } from "./reader.js";
import { admissionConditions, selectEvery, selectLatest, slotsWhere } from "./selection.js";
import type { Hit, Hits, Listing, ListOptions, SearchIndex, SearchOptions } from "./types.js";

interface SearchIndexOptions extends MirrorOptions {
  admission?: Admission;
}

/** Only reads, and leaves `db` open when it is closed. */
export function openSearchIndex(db: Database, options: SearchIndexOptions = {}): SearchIndex {
  const { admission = {} } = options;
  const { read, close } = openReader(db, options);
  const ranker = new Ranker(db);
  const admitted = admissionConditions(admission);
  const conditionsFor = (query: Query = {}): Condition[] => [...admitted, ...conditionsOf(query)];

  return {
    search(query: Query & { text: string }, searchOptions: SearchOptions): Hits {
      return read((mirror) =>
        ranker.search(mirror, query.text, selectLatest(mirror, conditionsFor(query)), searchOptions),
      );
    },
    facets(
      query: Query,
      requests: FacetRequest[],
      vector?: Float32Array,
    ): { total: number; facets: Record<string, Facet> } {
      return read((mirror) => {
        const allows = selectLatest(mirror, conditionsFor(query));
        const slots = query.text?.trim()
          ? ranker.results(mirror, query.text, allows, vector)
          : slotsWhere(mirror.rows, allows);
        const context = readContext(query["@context"]);
        const facets = requests.map((one) => [one.field, facetOf(mirror, slots, expandPath(one.field, context), one)]);
        return { total: slots.length, facets: Object.fromEntries(facets) };
      });
    },
    list(listOptions: ListOptions): Listing {
      return read((mirror) =>
        listEntries(db, mirror, selectEvery(mirror, conditionsFor(listOptions.query)), listOptions),
      );
    },
    versions(identifier: string): IndexedEntry[] {
      const entries = read(({ versions, bodies }) => versions.of(identifier).map((slot) => bodies.read(slot)));
      return entries.filter((entry) => !refusalOf(admission, entry));
    },
    judge(query: Query & { text: string }, entries: IndexedEntry[]): (Hit | undefined)[] {
      const conditions = conditionsOf(query);
      const passes = (entry: IndexedEntry): boolean =>
        !refusalOf(admission, entry) && conditions.every((one) => holdsFor(one, entry));
      const hits = read((mirror) => ranker.judge(mirror, query.text, entries));
      return entries.map((entry, at) => (passes(entry) ? hits[at] : undefined));
    },
    *entries(): Iterable<IndexedEntry> {
      const bodies = db.prepare<[], string>("SELECT body FROM entries WHERE served ORDER BY source_id, id").pluck();
      for (const body of bodies.iterate()) {
        const entry: IndexedEntry = JSON.parse(body);
        if (!refusalOf(admission, entry)) yield entry;
      }
    },
    size(): number {
      return read((mirror) =>
        admitted.length > 0 ? slotsWhere(mirror.rows, selectEvery(mirror, admitted)).length : mirror.rows.liveCount,
      );
    },
    close,
  };
}
