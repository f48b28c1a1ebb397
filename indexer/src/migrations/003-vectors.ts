export const VECTOR_TABLES: string = `
-- Keyed by what was embedded, so a row that is written again with the same text costs the model nothing.
CREATE TABLE vectors (
  id INTEGER PRIMARY KEY,
  model TEXT NOT NULL,
  text_hash BLOB NOT NULL,
  vector BLOB NOT NULL,
  UNIQUE (model, text_hash)
);

CREATE TABLE entry_vectors (
  model TEXT NOT NULL,
  row INTEGER NOT NULL,
  vector_id INTEGER NOT NULL,
  PRIMARY KEY (model, row)
) WITHOUT ROWID;
CREATE INDEX entry_vectors_by_vector ON entry_vectors (vector_id);
`;
