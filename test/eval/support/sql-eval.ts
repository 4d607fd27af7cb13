// Defog's sql-eval: 100 questions with gold queries, on four small databases.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Caller } from '../../support/caller.js';
import type { Cluster } from '../../support/cluster.js';

export interface Question {
  db: string;
  question: string;
  instructions?: string;
  sql: string;
  row_count: number;
}

export function readJsonLines<Line>(path: string): Line[] {
  const lines = readFileSync(path, 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

export function readQuestions(folder: string) {
  return readJsonLines<Question>(join(folder, 'sql', 'sql-eval', 'questions.jsonl'));
}

/** A number that depends on the text alone, for choices that nobody made by hand. */
export function draw(text: string) {
  return createHash('sha256').update(`toolyard ${text}`).digest().readUInt32BE();
}

/** Uploads each database that the questions need as one user's tables. Gives the users by database. */
export async function uploadDatabases(cluster: Cluster, folder: string, questions: Question[]) {
  const owners = new Map<string, Caller>();
  for (const db of new Set(questions.map((question) => question.db))) {
    const owner = await cluster.createUser();
    owners.set(db, owner);
    const root = join(folder, 'sql', 'sql-eval', db);
    for (const file of readdirSync(root)) await owner.importTable(file, readFileSync(join(root, file)));
  }
  return owners;
}
