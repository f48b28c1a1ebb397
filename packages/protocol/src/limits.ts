const KB = 1024;
const MB = 1024 * KB;

/** What one source may cost. Sizes count bytes after decompression. */
export interface Limits {
  manifestBytes: number;
  artifactBytes: number;
  pageBytes: number;
  robotsBytes: number;
  redirects: number;
  catalogDepth: number;
  /** JSON or YAML nesting. */
  valueDepth: number;
  /** Ten times as many for a feed. */
  entries: number;
  /** Ten times as many for a feed. */
  documents: number;
  /** An unpacked repository, package or image layer. */
  archiveBytes: number;
  archiveFiles: number;
  /** How long a document that keeps failing keeps its last good entries. */
  graceDays: number;
}

export const DEFAULT_LIMITS: Limits = {
  manifestBytes: 16 * MB,
  artifactBytes: 4 * MB,
  pageBytes: 2 * MB,
  robotsBytes: 512 * KB,
  redirects: 5,
  catalogDepth: 4,
  valueDepth: 64,
  entries: 50_000,
  documents: 2000,
  archiveBytes: 256 * MB,
  archiveFiles: 50_000,
  graceDays: 30,
};

/** What one API request may cost. A request over a limit is refused, never trimmed. */
export interface ApiLimits {
  bodyBytes: number;
  queryCharacters: number;
  filterValues: number;
  resultBytes: number;
}

export const DEFAULT_API_LIMITS: ApiLimits = {
  bodyBytes: 1 * MB,
  queryCharacters: 8000,
  filterValues: 1000,
  resultBytes: 16 * KB,
};
