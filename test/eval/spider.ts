import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ProfiledSource, TableProfile } from '@toolyard/contracts';
import { readQuestions } from './support/sql-eval.js';

/** Spider's 876 tables as one PostgreSQL source, read from the statements that would make them. */
export function spiderSource(folder: string): ProfiledSource {
  const tables = new Map<string, TableProfile>();
  for (const line of readFileSync(join(folder, 'sql/spider/schema.sql'), 'utf8').split('\n')) {
    const [schema, table, ...rest] = [...line.matchAll(/"([^"]+)"/g)].map(([, name]) => name!);
    const name = `${schema}.${table}`;
    if (line.startsWith('CREATE TABLE')) {
      const columns = [...line.matchAll(/"([^"]+)" (\w+)( PRIMARY KEY)?/g)];
      tables.set(name, {
        name,
        schema,
        columns: columns.map(([, column, type]) => ({ name: column!, type: type! })),
        primary_key: columns.filter((match) => match[3]).map((match) => match[1]!),
        joins: [],
      });
    } else if (line.includes('FOREIGN KEY')) {
      const [column, otherSchema, other, reference] = rest;
      tables
        .get(name)!
        .joins.push({ columns: [column!], table: `${otherSchema}.${other}`, references: [reference!] });
    }
  }
  return { id: 'spider', name: 'spider', dialect: 'PostgreSQL', tables: [...tables.values()] };
}

/** The ranking was tuned on the questions about these databases, and on no others. */
const TUNED_ON = ['concert_singer', 'cre_doc_template_mgt', 'employee_hire_evaluation', 'world_1'];

export function spiderQuestions(folder: string) {
  return readFileSync(join(folder, 'sql/spider/questions.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line): { question: string; tables: string[] } => JSON.parse(line))
    .map((each) => ({ ...each, tunedOn: TUNED_ON.includes(each.tables[0]!.split('.')[0]!) }));
}

/** Other people's questions: sql-eval's are about four of Spider's databases, of which Spider's own ask nothing. */
export function sqlEvalQuestions(folder: string, { tables }: ProfiledSource) {
  return readQuestions(folder).map(({ db, question, sql }) => {
    const schema = db === 'geography' ? 'geo' : db;
    const read = [...sql.toLowerCase().matchAll(/(?:from|join)[\s(]+(\w+)/g)].map(
      ([, name]) => `${schema}.${name}`,
    );
    const needed = tables.map(({ name }) => name).filter((name) => read.includes(name));
    if (needed.length === 0) throw new Error(`No table of ${schema} was found in: ${sql}`);
    return { question, tables: needed };
  });
}
