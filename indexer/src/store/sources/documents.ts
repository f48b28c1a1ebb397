import type { SourceDocument } from "#protocol/snapshot";
import { digest } from "../digest.js";
import { all, insert, run, type Steps } from "../engine.js";
import type { SourceRow } from "./source-row.js";

type DocumentRow = {
  source_id: number;
  url_hash: string;
  body_hash: string;
  /** The document without its body, as JSON. */
  about: string;
  body: Uint8Array | null;
};

const ON_CONFLICT = "ON CONFLICT (source_id, url_hash) DO UPDATE SET about = excluded.about";

export function* readDocuments(sourceId: number): Steps<SourceDocument[]> {
  const rows = yield* all<DocumentRow>(
    "SELECT about, body FROM documents WHERE source_id = ? ORDER BY url_hash",
    sourceId,
  );
  return rows.map(({ about, body }) => ({ ...(JSON.parse(about) as SourceDocument), ...(body && { body }) }));
}

/** A document that was only confirmed, as by a 304, has its details updated and its body left alone. */
export function* replaceDocuments(source: SourceRow, documents: SourceDocument[]): Steps<void> {
  const sql = "SELECT url_hash, body_hash, about FROM documents WHERE source_id = ?";
  const rows = source.checked_at === null ? [] : yield* all<DocumentRow>(sql, source.id);
  const stored = new Map(rows.map((row) => [row.url_hash, row]));
  const rewritten: DocumentRow[] = [];
  const confirmed: DocumentRow[] = [];
  for (const [url, { body = null, ...about }] of new Map(documents.map((document) => [document.url, document]))) {
    const row: DocumentRow = {
      source_id: source.id,
      url_hash: digest(JSON.stringify(url)),
      body_hash: body ? digest(body) : "",
      about: JSON.stringify(about),
      body,
    };
    const before = stored.get(row.url_hash);
    stored.delete(row.url_hash);
    if (before?.body_hash !== row.body_hash) rewritten.push(row);
    else if (before.about !== row.about) confirmed.push({ ...row, body: null });
  }
  if (stored.size > 0) {
    yield* run("DELETE FROM documents WHERE source_id = ? AND url_hash IN (?)", source.id, [...stored.keys()]);
  }
  yield* insert("documents", rewritten, `${ON_CONFLICT}, body_hash = excluded.body_hash, body = excluded.body`);
  yield* insert("documents", confirmed, ON_CONFLICT);
}
