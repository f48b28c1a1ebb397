/** A JSON Pointer (RFC 6901) to what lies at `keys` under `parent`. */
export function pointer(parent: string, ...keys: (string | number)[]): string {
  let path = parent;
  for (const key of keys) path += `/${String(key).replace(/[~/]/g, (mark) => (mark === "~" ? "~0" : "~1"))}`;
  return path;
}

export function keysOfPointer(path: string): string[] {
  return path
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}
