import type { Command } from 'commander';
import type { DeleteLibraryOptions, LibraryOptions } from '../commands/library.js';
import { withJson, withWorkspace } from './shared-options.js';

const libraryCommands = (): Promise<typeof import('../commands/library.js')> =>
  import('../commands/library.js');

export function libraryGroup(program: Command): void {
  const libraries = program
    .command('library')
    .description('list and delete what sync and upload put in libraries');
  const libraryCommand = (name: string, description: string): Command =>
    withJson(withWorkspace(libraries.command(name)), description);

  libraryCommand('list', "list the workspace's libraries").action(async (options: LibraryOptions) =>
    (await libraryCommands()).list(options),
  );

  libraryCommand('show', "list a library's documents")
    .argument('<library>', 'its name or id')
    .action(async (name: string, options: LibraryOptions) => (await libraryCommands()).show(name, options));

  libraryCommand('remove', 'delete documents from a library')
    .argument('<library>', 'its name or id')
    .argument('<documents...>', 'their names, as show lists them')
    .action(async (name: string, documents: string[], options: LibraryOptions) =>
      (await libraryCommands()).remove(name, documents, options),
    );

  libraryCommand('delete', 'delete a library with its documents')
    .argument('<library>', 'its name or id')
    .option('-y, --yes', 'confirm it')
    .action(async (name: string, options: DeleteLibraryOptions) =>
      (await libraryCommands()).deleteLibrary(name, options),
    );
}
