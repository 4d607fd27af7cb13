import type { Command } from 'commander';
import type { AddSourceOptions, SourceOptions } from '../commands/source.js';
import { parseList } from './parsers.js';
import { withJson, withWorkspace } from './shared-options.js';

const sourceCommands = (): Promise<typeof import('../commands/source.js')> => import('../commands/source.js');

export function sourceGroup(program: Command): void {
  const sources = program.command('source').description('connect a PostgreSQL, MySQL or MariaDB database');
  const sourceCommand = (name: string, description: string): Command =>
    withJson(withWorkspace(sources.command(name)), description);

  sourceCommand('add', 'connect a database, read-only')
    .usage('[options] [name] [url]')
    .argument(
      '[words...]',
      'its name, and postgres://USER:PASSWORD@HOST/DATABASE or mysql://…, which is read from standard input if absent',
    )
    .option('--name <name>', "(default: the database's)")
    .option('--description <text>', 'tells the model what it holds')
    .option('--schemas <names>', 'only these, separated by commas', parseList)
    .option('--tables <names>', 'only these, separated by commas', parseList)
    .option('--session-setting <setting=attribute>', "hands a JWT's attribute to row security", parseList)
    .option('--ca-file <path>', "the authority behind the server's certificate, as PEM")
    .action(async (words: string[], options: AddSourceOptions) =>
      (await sourceCommands()).add(words, options),
    );

  sourceCommand('list', 'list the connected databases').action(async (options: SourceOptions) =>
    (await sourceCommands()).list(options),
  );

  sourceCommand('refresh', "read a database's catalogue again")
    .argument('<name>')
    .action(async (name: string, options: SourceOptions) => (await sourceCommands()).refresh(name, options));

  sourceCommand('remove', 'disconnect a database, and forget its descriptions and hidden columns')
    .argument('<name>')
    .action(async (name: string, options: SourceOptions) => (await sourceCommands()).remove(name, options));
}
