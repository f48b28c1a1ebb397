/** A vector's direction, in a byte a dimension: a quarter of the size, and the same neighbours. */
export function quantise(vector: Float32Array): Int8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return Int8Array.from(vector, (value) => Math.round((127 * value) / largest));
}

export function vectorOfBlob({ buffer, byteOffset, length }: Buffer): Int8Array {
  return new Int8Array(buffer, byteOffset, length);
}

/** Zero for vectors that cannot be compared, as when a model was replaced under the same name. */
export function cosine(one: Int8Array, other: Int8Array): number {
  if (one.length !== other.length) return 0;
  let [product, oneSquares, otherSquares] = [0, 0, 0];
  for (let at = 0; at < one.length; at++) {
    const mine = one[at] as number;
    const theirs = other[at] as number;
    product += mine * theirs;
    oneSquares += mine * mine;
    otherSquares += theirs * theirs;
  }
  return product && product / Math.sqrt(oneSquares * otherSquares);
}
