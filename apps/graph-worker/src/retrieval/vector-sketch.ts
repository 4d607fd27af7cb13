/**
 * Vectors at one bit for each dimension: on which side of their mean each lies. That is a thirtieth of their size,
 * and tells their cosines with a query well enough to pick those that are worth reading in full.
 */
export interface Sketch {
  /** The chunks, in the order of the other arrays. */
  chunks: Float64Array;
  mean: Float32Array;
  /** The first 32 dimensions of every vector, then the next 32, and so on. */
  signs: Int32Array;
  /** What one sign is worth in each vector. */
  scales: Float32Array;
  /** What the signs miss of each vector's dot product with the mean. Many models give all texts a large part in common, which has to be exact. */
  offsets: Float32Array;
}

export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] ?? 0) * (b[i] ?? 0);
  return sum;
}

/** The vectors have `dimensions` each. */
export function sketchOf(rows: { id: number; vector: Float32Array }[], dimensions: number): Sketch {
  const mean = new Float32Array(dimensions);
  for (const { vector } of rows)
    for (let i = 0; i < dimensions; i++) mean[i] = (mean[i] ?? 0) + (vector[i] ?? 0) / rows.length;

  const signs = new Int32Array(rows.length * Math.ceil(dimensions / 32));
  const [scales, offsets] = [new Float32Array(rows.length), new Float32Array(rows.length)];
  for (const [row, { vector }] of rows.entries()) {
    let [squares, distance, exact, bySigns] = [0, 0, 0, 0];
    for (let i = 0; i < dimensions; i++) {
      const rest = (vector[i] ?? 0) - (mean[i] ?? 0);
      const at = (i >> 5) * rows.length + row;
      signs[at] = (signs[at] ?? 0) | (Number(rest > 0) << (i & 31));
      squares += rest * rest;
      distance += Math.abs(rest);
      exact += rest * (mean[i] ?? 0);
      bySigns += (2 * Number(rest > 0) - 1) * (mean[i] ?? 0);
    }
    const scale = squares / (distance || 1);
    scales[row] = scale;
    offsets[row] = exact - scale * bySigns;
  }
  const chunks = Float64Array.from(rows, ({ id }) => id);
  return { chunks, mean, signs, scales, offsets };
}

/** For any sketch, values close to the dot product of `query` with each of its vectors. */
export function estimator(query: Float32Array): (sketch: Sketch) => Float32Array {
  const tables = Array.from({ length: Math.ceil(query.length / 32) }, (_, word) =>
    tabulated(query.subarray(word * 32, (word + 1) * 32)),
  );
  return ({ mean, signs, scales, offsets }) => {
    const count = scales.length;
    const sums = new Float32Array(count);
    for (const [word, table] of tables.entries())
      addLookedUp(sums, signs.subarray(word * count, (word + 1) * count), table);
    const shared = dot(query, mean);
    for (let row = 0; row < count; row++)
      sums[row] = shared + (offsets[row] ?? 0) + (scales[row] ?? 0) * (sums[row] ?? 0);
    return sums;
  };
}

/** For each eight of 32 values, their sum under each of the 256 choices of signs. */
function tabulated(values: Float32Array): Float32Array {
  const table = new Float32Array(4 * 256);
  for (let byte = 0; byte < 4; byte++) {
    const first = byte << 8;
    for (let bit = 0; bit < 8; bit++) {
      const value = values[byte * 8 + bit] ?? 0;
      const filled = 1 << bit;
      for (let at = first; at < first + filled; at++) {
        const sum = table[at] ?? 0;
        table[at] = sum - value;
        table[at + filled] = sum + value;
      }
    }
  }
  return table;
}

function addLookedUp(sums: Float32Array, words: Int32Array, table: Float32Array): void {
  for (let row = 0; row < sums.length; row++) {
    const word = words[row] ?? 0;
    const low = (table[word & 255] ?? 0) + (table[256 | ((word >>> 8) & 255)] ?? 0);
    const high = (table[512 | ((word >>> 16) & 255)] ?? 0) + (table[768 | (word >>> 24)] ?? 0);
    sums[row] = (sums[row] ?? 0) + low + high;
  }
}
