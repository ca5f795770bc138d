import { lstatSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { destination } from '../../../cli/report/destination';
import { scenarioNamed } from '../../../sim/scenarios';
import { run, sharedStage } from '../../cli/stage';
import { scratchFolder } from '../../scratch';

const EARLIER = '<!doctype html>\n<title>ECS deployment report: All clusters</title>';

const scratch = scratchFolder();
let folder: string;
let file: string;

const stack = sharedStage({
  pasts: [
    { ...scenarioNamed('healthy-early-success'), cluster: 'calm' },
    { ...scenarioNamed('capacity-stall'), lasts: '15m', cluster: 'stuck' },
  ],
});

beforeEach(() => {
  folder = mkdtempSync(join(scratch, 'report-'));
  file = join(folder, 'report.html');
});

test('it writes one whole page that refers to nothing outside it', async () => {
  const result = await stack.start(['report', '-o', file], { TMPDIR: folder }).result;
  expect(result).toEqual({ code: 0, stdout: '', stderr: `Wrote ${file}: 2 watches.\n` });
  expect(readdirSync(folder)).toEqual(['report.html']);
  const page = readFileSync(file, 'utf8');
  expect(page).toMatch(/^<!doctype html>.*<\/html>\n$/s);
  expect(page.match(/class="chart"/g)).toHaveLength(2);
  for (const words of ['Unprotected for 3 minutes', 'and counting', 'Cause: <b>capacity</b>', 'unable to place a task'])
    expect(page).toContain(words);
  expect(page).not.toMatch(/<script|\bsrc=|\bstyle=|url\(|@import|href="(?!#|data:)|NaN|undefined/);
  expect(page.indexOf('</table>')).toBeLessThan(page.indexOf('class="definitions"'));
  const anchors = [...page.matchAll(/href="#([^"]+)"/g)].map(([, id]) => page.includes(`id="${id}"`));
  expect(anchors).toEqual([true, true]);
});

test('-o - prints the page, of one service if it is named', async () => {
  const { code, stdout, stderr } = await stack.run(['report', 'calm/web', '-o', '-']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout.match(/<h3>.*?<\/h3>/g)).toEqual(['<h3>calm/web</h3>']);
  expect(stdout).toMatch(/<\/html>\n$/);
});

test.each([
  ['CALM/Web', 'calm/web'],
  ['--cluster CALM', 'Cluster calm'],
])('the heading for %s has the name as it was found', async (words, heading) => {
  const { stdout } = await stack.run(['report', ...words.split(' '), '--since', '7d', '-o', '-']);
  expect(stdout).toContain(`<title>ECS deployment report: ${heading},`);
});

test('--json prints the figures', async () => {
  const { stdout } = await stack.run(['report', '--json', '--cluster', 'calm', '--since', '7d']);
  expect(JSON.parse(stdout)).toMatchObject([
    { cluster: 'calm', subject: 'web', earlyShare: 1, medianUnprotectedSeconds: 180, worstUnprotectedSeconds: 180 },
  ]);
});

test('an empty result is a page that says so', async () => {
  const { code, stdout } = await stack.run(['report', '--outcome', 'expired', '-o', '-']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^<!doctype html>.*only expired.*No watch matches.*<\/html>\n$/s);
});

test.each([
  ['missing/report.html', 'no such file or directory'],
  ['.', '--output must name a file'],
])('the path %s is refused before AWS is asked', async (name, reason) => {
  const path = join(folder, name);
  const stderr = `error: Cannot write to ${path}: ${reason}.\n`;
  expect(await run(['report', '-o', path])).toEqual({ code: 1, stdout: '', stderr });
});

test('a failed read leaves the earlier report as it was', async () => {
  writeFileSync(file, EARLIER);
  const { code, stderr } = await stack.start(['report', '--table', 'absent', '-o', file], { TMPDIR: folder }).result;
  expect({ code, stderr }).toEqual({ code: 1, stderr: 'error: There is no table absent in this Region.\n' });
  expect(readFileSync(file, 'utf8')).toBe(EARLIER);
  expect(readdirSync(folder)).toEqual(['report.html']);
});

test.each(['my notes', '<!doctype html>\n<title>Our home page</title>', `See this: ${EARLIER}`])(
  'a file that holds %j is refused before AWS is asked, and kept',
  async (text) => {
    writeFileSync(file, text);
    const stderr = `error: ${file} already exists, and is not a report. Remove it, or pass another --output.\n`;
    expect(await run(['report', '-o', file])).toEqual({ code: 1, stdout: '', stderr });
    expect(readFileSync(file, 'utf8')).toBe(text);
  },
);

test('a file that appears during the read is kept', async () => {
  const write = await destination(file);
  writeFileSync(file, 'my notes');
  await expect(write([EARLIER])).rejects.toThrow('is not a report');
  expect(readFileSync(file, 'utf8')).toBe('my notes');
  expect(readdirSync(folder)).toEqual(['report.html']);
});

test('an empty file is replaced, and then the report in it', async () => {
  writeFileSync(file, '');
  await stack.run(['report', 'calm/web', '-o', file]);
  expect(await stack.run(['report', 'stuck/web', '-o', file])).toMatchObject({ code: 0 });
  expect(readFileSync(file, 'utf8')).toContain('<title>ECS deployment report: stuck/web');
});

test('a failure in mid-write leaves no file', async () => {
  async function* half() {
    yield '<!doctype html>';
    throw new Error('cut short');
  }
  await expect((await destination(file))(half())).rejects.toThrow('cut short');
  expect(readdirSync(folder)).toEqual([]);
});

test('a link is written through, and a private file stays private', async () => {
  const link = join(folder, 'latest.html');
  writeFileSync(file, EARLIER, { mode: 0o600 });
  symlinkSync(file, link);
  await stack.run(['report', '--since', '7d', '-o', link]);
  expect(readFileSync(file, 'utf8')).toContain('</html>');
  expect(lstatSync(file).mode & 0o777).toBe(0o600);
});
