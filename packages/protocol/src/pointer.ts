/** A JSON Pointer (RFC 6901) to what lies at `keys` under `parent`. */
export function pointer(parent: string, ...keys: (string | number)[]): string {
  return parent + keys.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}
