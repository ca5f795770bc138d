import { readdirSync, readFileSync } from 'node:fs';

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim());
  return { title: `${name} ${version} (${license?.type ?? license ?? 'see below'})`, text: texts.join('\n\n') };
}

/** The licences of the packages that `bundled` paths belong to. Packages with the same text share one copy of it. */
export function notices(bundled) {
  const folders = new Set(bundled.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const titlesByText = new Map();
  for (const { title, text } of [...folders].sort().map(noticeOf)) {
    titlesByText.set(text, (titlesByText.get(text) ?? new Set()).add(title));
  }
  const sections = [...titlesByText].map(
    ([text, titles]) =>
      `${[...titles].join('\n')}\n\n${text || 'Published under the licence named, with no licence file.'}\n`,
  );
  return ['dist/ and bundles/ contain code from these packages.\n', ...sections].join(`\n${'-'.repeat(80)}\n\n`);
}
