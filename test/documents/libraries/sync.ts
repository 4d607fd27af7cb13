import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { launch } from '../../cli/command.js';
import { bodyOf, type Caller } from '../../support/caller.js';
import { Library } from '../library.js';
import { cluster, extractions, holdReading, leave, search, team } from './rig.js';

/** 年假十天, in GB 18030. */
const GB_TEXT = Buffer.from('c4eabcd9caaeccec', 'hex');

/** A folder with these files, and the commands that a user runs on it. */
function desk(user: Caller, files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(cluster.folder, 'sync-'));
  const write = (more: typeof files) => {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
  };
  write(files);
  const env = {
    TOOLYARD_URL: cluster.url,
    TOOLYARD_KEY: user.key,
    TOOLYARD_WORKSPACE: user.workspaceId ?? user.id,
  };
  const toolyard = (args: string[], terminal = false) => launch(args, { cwd: cluster.folder, env, terminal });
  return {
    folder,
    write,
    toolyard,
    sync: (...flags: string[]) => toolyard(['sync', folder, '--library', '制度', ...flags]).ended,
    names: async () => {
      const [{ id }] = bodyOf(await user.get('/api/libraries')).items;
      const { items } = bodyOf(await user.get(`/api/libraries/${id}/documents`));
      return items.map(({ filename }: any): string => filename).sort();
    },
  };
}

describe('toolyard sync', () => {
  test('mirrors an untidy folder, and then sends only what has changed', async () => {
    const user = await cluster.createUser();
    const { folder, write, sync, names } = desk(user, {
      'uk/leave.md': leave(25)['leave.md'],
      'us/leave.md': leave(15)['leave.md'],
      '人事/2024/报销 "草稿".TXT': '差旅费用在三十天内报销。',
      'cafe\u0301\\menu.md': 'Soup.',
      '.git/notes.md': 'Hidden.',
      '.~lock.plan.odt#': 'A lock.',
      'uk/~$plan.docx': 'A lock.',
      'Thumbs.db': 'Clutter.',
      'sales.csv': 'a,b',
      'film.mp4': 'Not text.',
      'blank.md': '',
    });
    symlinkSync(folder, join(folder, 'loop'));
    const first = await sync();
    expect(first).toMatchObject({ code: 0, stderr: '' });
    expect(first.stdout).toMatch(
      /sales.csv: skipped, a table[^]*added \(4 of 4\)\n制度: 4 added, 4 skipped.\n$/,
    );
    const stored = ['café%5Cmenu.md', 'uk/leave.md', 'us/leave.md', '人事/2024/报销 %22草稿%22.TXT'];
    expect(await names()).toEqual(stored);
    expect((await search(user, '差旅费用')).passages[0]).toMatchObject({
      library: '制度',
      filename: stored[3],
    });

    write({ 'us/leave.md': leave(18)['leave.md'] });
    renameSync(join(folder, 'uk'), join(folder, 'gb'));
    const asked = extractions();
    const second = await sync();
    expect(second.stdout).toMatch(/1 document that the folder lacks[^]*1 added, 1 replaced, 2 unchanged/);
    expect(extractions()).toBe(asked + 1);
    expect((await sync('--delete', '--dry-run')).stdout).toContain('Would delete uk/leave.md');
    expect(await names()).toContain('uk/leave.md');

    expect((await sync('--delete')).stdout).toContain('4 unchanged, 1 deleted');
    expect(await names()).toEqual(stored.with(1, 'gb/leave.md'));
    const { text } = await search(user, 'days of leave');
    expect(text.match(/\d+ days/g).sort()).toEqual(['18 days', '25 days']);
  });

  test('names each file that it could not read, keeps its earlier version, and goes on', async () => {
    const user = await cluster.createUser();
    const { folder, write, sync } = desk(user, { 'a.txt': 'The gate opens at six.' });
    await sync();
    write({
      'a.txt': GB_TEXT,
      'broken.pdf': '%PDF-1.7 and no more',
      'notepad.txt': Buffer.from('\uFEFFThe shed is red.', 'utf16le'),
      'page.html': Buffer.from('<meta charset="windows-1252"><p>The caf\xe9s are shut.', 'latin1'),
    });
    // macOS refuses such a name.
    const hasOddName = process.platform === 'linux';
    if (hasOddName)
      writeFileSync(Buffer.concat([Buffer.from(`${folder}/`), GB_TEXT, Buffer.from('.md')]), 'Odd.');
    const { code, stderr } = await sync('--delete');
    expect(code).toBe(1);
    expect(stderr).toMatch(/✗ a.txt: .*--encoding.* Its earlier version still answers/);
    expect(stderr).toContain('✗ broken.pdf: ');
    expect(stderr.includes('Its name is not valid UTF-8')).toBe(hasOddName);
    expect((await search(user, 'gate')).text).toContain('opens at six');

    write({
      'notepad.txt': Buffer.from('\uFEFFThe shed is blue.', 'utf16le'),
      'page.html': Buffer.from('<meta charset="windows-1252"><p>The caf\xe9s are open.', 'latin1'),
    });
    const again = await sync('--encoding', 'gb18030');
    expect(again.stdout).toContain('3 replaced');
    expect(again.stderr).toMatch(/✗ broken.pdf: .*--retry-failed/);
    const { text } = await search(user, '年假, shed, cafés and gate');
    expect(text.split('\n').sort()).toEqual(['The cafés are open.', 'The shed is blue.', '年假十天']);

    write({ 'a.txt': Buffer.alloc(2 ** 21, 'a') });
    expect((await sync()).stderr).toMatch(/✗ a.txt: .*MAX_DOCUMENT_MB.* keeps its earlier version/);
  });

  test('keeps a file that has moved for as long as it fails under its new name', async () => {
    const { folder, sync, names } = desk(await cluster.createUser(), { 'old.txt': GB_TEXT });
    await sync('--encoding', 'gb18030');
    renameSync(join(folder, 'old.txt'), join(folder, 'new.txt'));
    for (const _night of [1, 2]) expect((await sync('--delete')).code).toBe(1);
    expect(await names()).toEqual(['new.txt', 'old.txt']);
  });

  test('deletes nothing for a folder that is missing, empty or another one, until it is forced', async () => {
    const { folder, write, sync, names } = desk(await cluster.createUser(), leave(25));
    await sync();
    const refusal = (code: number, words: string) => ({ code, stderr: expect.stringContaining(words) });
    rmSync(folder, { recursive: true });
    expect(await sync('--delete', '--force')).toMatchObject(refusal(2, 'does not exist'));
    write({ '.DS_Store': 'Clutter.' });
    expect(await sync('--delete')).toMatchObject(refusal(1, 'has no documents'));
    write({ 'other.md': 'Something else.' });
    expect(await sync('--delete')).toMatchObject(refusal(1, "none of the library's"));
    expect(await names()).toEqual(['leave.md']);
    expect((await sync('--delete', '--force')).code).toBe(0);
    expect(await names()).toEqual(['other.md']);
  });

  test("shows progress in a team's workspace, where a viewer is refused", async () => {
    const { editor, viewer } = await team();
    const { folder, toolyard } = desk(editor, leave(25));
    const hold = holdReading('25 days');
    const running = toolyard(['sync', folder, '-l', '制度'], true);
    await running.shows('Reading 1 document');
    hold.release();
    expect(await running.ended).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Uploading 1 of 1'),
    });

    const theirs = desk(viewer, leave(99));
    expect(await theirs.sync()).toMatchObject({ code: 1, stderr: expect.stringContaining('editor') });
    expect((await search(viewer, 'leave')).text).toBe('Leave\nEveryone has 25 days of leave.');
  });
});

test('toolyard library lists and deletes, and ask names the library that it cites', async () => {
  const user = await cluster.createUser();
  const library = await Library.named(user, 'HR', { ...leave(25), 'old.md': 'Old.' });
  await library.upload({ 'old.md': GB_TEXT });
  await library.settled();
  const { toolyard, names } = desk(user, {});
  const run = (...args: string[]) => toolyard(args).ended;
  const [listed, shown, asked, unknown, unconfirmed] = await Promise.all([
    run('library', 'list'),
    run('library', 'show', 'hr'),
    run('ask', 'leave'),
    run('library', 'remove', 'HR', 'leave.md', 'other.md'),
    run('library', 'delete', 'HR'),
  ]);
  expect(listed.stdout).toMatch(/^HR +2 +0 +1$/m);
  expect(shown.stdout).toMatch(/ {2}old.md {2}\(failed: .*earlier version still answers/);
  expect(asked.stdout).toMatch(/^\[1\] leave.md, library HR, uploaded \d{4}-/m);
  expect([unknown.code, unconfirmed.code]).toEqual([1, 2]);

  await run('library', 'remove', 'HR', 'old.md');
  expect(await names()).toEqual(['leave.md']);
  await run('library', 'delete', 'HR', '--yes');
  expect((await user.get(library.path)).status).toBe(404);
});

test('toolyard upload --library adds and replaces, and refuses two files of one name', async () => {
  const user = await cluster.createUser();
  const { folder, toolyard } = desk(user, { ...leave(20), 'new/leave.md': leave(25)['leave.md'] });
  const upload = (...names: string[]) =>
    toolyard(['upload', '--library', 'HR', ...names.map((name) => join(folder, name))]).ended;
  expect((await upload('leave.md', 'new/leave.md')).code).toBe(2);
  expect((await upload('leave.md')).stdout).toBe('Created the library HR.\n✓ leave.md: document read\n');
  expect((await upload('new/leave.md')).code).toBe(0);
  expect((await search(user, 'leave')).text).toBe('Leave\nEveryone has 25 days of leave.');
});
