import { readFile } from 'node:fs/promises';
import { describe, expect, it } from 'vitest';
import { pageWarning } from '../../../apps/graph-worker/src/ocr/page-warning.js';
import { Library, samples } from '../../documents/library.js';
import { inOrder } from '../../support/scripted-model.js';
import { model, SOON, suite } from './rig.js';

async function openLibrary(files: Parameters<typeof Library.of>[1], view = '', locale = 'en-US') {
  const user = await suite.cluster.createUser();
  const library = await Library.of(user, files);
  const tab = await suite.open(user, { locale });
  await tab.page.goto(`${tab.url}/#/c/${library.id}/${view}`);
  return { user, library, tab, dialog: tab.page.getByRole('dialog') };
}

describe('documents', () => {
  it("a citation, a follow-up's too, and a relationship open their sentence on the PDF's page", async () => {
    const { user, library, tab, dialog } = await openLibrary(samples('annual-review.pdf'));
    model.script = inOrder(
      {
        calls: [
          { name: 'query_knowledge_graph', arguments: { query: 'Why was the Firefly Lamp recalled?' } },
        ],
      },
      'It was recalled [1].',
    );
    await user.ask('Why?', { conversation_id: library.id });
    model.script = () => 'Its driver could overheat [1].';
    await user.ask('Say more', { conversation_id: library.id });

    await tab.see('Its driver could overheat');
    await (await tab.turn()).getByLabel('Source 1').click();
    await dialog.locator('.page-mark').first().waitFor();
    expect(await dialog.locator('mark').allTextContents()).toEqual([
      expect.stringContaining('could overheat'),
    ]);
    await tab.see('Page 2 of 3', dialog);
    expect(await tab.violations()).toEqual([]);
    await tab.button('Next page').click();
    await dialog.locator('.page-mark').first().waitFor({ state: 'detached' });
    expect(await tab.download('Download annual-review.pdf')).toMatch(/^%PDF/);
    await tab.page.keyboard.press('Escape');

    await tab.link('Graph').click();
    await tab.button(/^Gannet Quay/).click();
    const relationship = tab.page.getByTitle('Open the passage that states this').first();
    const other = (await relationship.locator('strong').textContent())!;
    const description = await relationship.locator('.muted').textContent();
    await relationship.click();
    await tab.see(description!, dialog.locator('mark'));
    await tab.page.keyboard.press('Escape');
    await tab.button(`Go to ${other}`).click();
    await tab.page.getByRole('heading', { name: other }).waitFor();
  });

  it('an upload can be retried, is not doubled, keeps its encoding to itself, and shows its warning', async () => {
    const { library, tab } = await openLibrary({}, 'documents', 'zh-CN');
    const row = (name: string) => tab.page.locator('.documents li', { hasText: name });
    const page = '<h1>营业时间</h1><p>九点开门。</p><script>console.error("ran")</script>';
    await tab.page.route('**/documents', (route) => route.abort(), { times: 1 });
    await tab.upload('选择文件', { 'hours.html': page });
    await tab.see('未上传', row('hours.html'));
    await tab.button('重试').click();
    await tab.see('已就绪', row('hours.html'));
    await tab.upload('选择文件', { 'hours (1).html': page });
    await tab.see('此对话已有该文件：hours.html');
    expect(await tab.download('下载 hours.html')).toBe(page);

    await tab.page.getByRole('combobox').selectOption('windows-1252');
    await tab.upload('选择文件', { 'menu.txt': Buffer.from('Un café.', 'latin1') });
    await tab.see('已就绪', row('menu.txt'));
    await tab.upload('选择文件', { 'gbk.txt': Buffer.from('c4eabcd9caaecee5ccec', 'hex') });
    await tab.button('选择编码').click();
    await tab.button(/年假十五天/).click();
    await tab.see('已就绪', row('gbk.txt'));
    expect(await library.settled()).toMatchObject({ completed: 3, failed: 0 });

    await suite.cluster.sql(
      `UPDATE documents SET status = 'processing', ocr_pages = 300, ocr_pages_done = 11, warning = $2
       WHERE library_id = $1 AND filename = 'menu.txt'`,
      [
        library.id,
        pageWarning([
          { page: 4, outcome: 'unread' },
          { page: 6, outcome: 'unsure' },
          { page: 9, outcome: 'unsure' },
          { page: 11, outcome: 'skipped' },
        ]),
      ],
    );
    await tab.page.route('**/documents', (route) => route.abort(), { times: 1 });
    await tab.upload('选择文件', { 'late.txt': 'Late.' });
    await tab.see('未上传', row('late.txt'));
    await tab.page.reload();
    await tab.see('第 12 页，共 300 页', row('menu.txt'));
    await tab.see(/^OCR 已关闭，第 11 页.*第 4 页的图片无法识别.*第 6、9 页不易辨认/, row('menu.txt'));
    await tab.upload('重新选择', { 'late.txt': 'Late.' });
    await tab.see('已就绪', row('late.txt'));
    expect(await tab.violations()).toEqual([]);
    tab.forgive(/ERR_FAILED/);
  });

  it('a mind map outlives a cut remake and a deleted document, and exports its words', async () => {
    const { library, tab } = await openLibrary(
      { 'port.txt': 'Cranes.', 'rail.txt': 'Tracks.' },
      'mindmap',
      'zh-CN',
    );
    const map = tab.page.locator('.mindmap');
    const drawing =
      (finishReason?: 'length'): typeof model.script =>
      ({ tools, round, query }) => {
        if (tools.length > 0) return round === 1 ? { calls: [{ name: 'generate_mindmap' }] } : 'Done.';
        const text = query.includes('Cranes') ? '# Port\n## Cranes & <hooks>\n' : '# Rail\n## Tracks\n';
        return { text: finishReason ? '# Half\n## Begun\n' : text, finishReason };
      };
    model.script = drawing();
    await tab.button('生成思维导图').click();
    await tab.see('port.txt, rail.txt');

    model.script = drawing('length');
    await tab.button('重新生成').click();
    await tab.see('未能生成新的导图');
    await tab.see('在导图完成前被截断');
    await tab.see('Tracks', map);
    await map.getByText('Begun').first().waitFor({ state: 'detached' });

    await tab.link('文档').click();
    await tab.button(/^删除.*rail/).click();
    await tab.button('删除').click();
    await expect.poll(() => library.documents(), SOON).toHaveLength(1);
    await tab.link('思维导图').click();
    await tab.see(/^port\.txt$/);
    await tab.see('Cranes & <hooks>', map);
    const svg = await tab.download('导出 SVG');
    expect(svg).not.toContain('foreignObject');
    expect(svg.match(/[^>]+(?=<\/text>)/g)).toEqual(['Cranes &#38; &#60;hooks&#62;', 'Port']);
    const [png] = await Promise.all([tab.page.waitForEvent('download'), tab.button('导出 PNG').click()]);
    expect((await readFile(await png.path())).toString('latin1', 1, 4)).toBe('PNG');
  });
});
