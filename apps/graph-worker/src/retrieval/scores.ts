/** By chunk id. */
export type Scores = Map<number, number>;

export function add(scores: Scores, chunk: number, amount: number): void {
  scores.set(chunk, (scores.get(chunk) ?? 0) + amount);
}

/** The places of the highest values above `floor`, highest first. Of equal values the earlier wins. */
export function highest(values: ArrayLike<number>, count: number, floor = 0): number[] {
  const places: number[] = [];
  let lowest = floor;
  for (let place = 0; place < values.length; place++) {
    const value = values[place] ?? floor;
    if (value <= lowest) continue;
    // No callback here: V8 would allocate its `value` on every round, and there is one for each chunk.
    let rank = places.length;
    while (rank > 0 && (values[places[rank - 1] ?? 0] ?? floor) < value) rank--;
    places.splice(rank, 0, place);
    if (places.length > count) places.pop();
    if (places.length === count) lowest = values[places.at(-1) ?? 0] ?? floor;
  }
  return places;
}

/** Best first; ties in reading order. */
export function best(scores: Scores, count: number): [chunk: number, score: number][] {
  const threshold = Float64Array.from(scores.values()).sort().at(-count) ?? -Infinity;
  return [...scores]
    .filter(([, score]) => score >= threshold)
    .sort((a, b) => b[1] - a[1] || a[0] - b[0])
    .slice(0, count);
}

export function bestChunks(scores: Scores, count: number): number[] {
  return best(scores, count).map(([chunk]) => chunk);
}

/** From 1 for the first of `places` down to 0. Each model scores on a scale of its own, but ranks compare. */
export function byRank(chunks: number[], places: number): Scores {
  return new Map(chunks.map((chunk, i) => [chunk, 1 - Math.log(i + 1) / Math.log(places + 1)]));
}
