import type { ReportContent } from '../content/read.ts';
import { Report } from '../tags/report.ts';
import type { Parts } from './archive.ts';
import { Canvas } from './canvas.ts';
import { withContents } from './contents.ts';
import { fillStore } from './properties.ts';
import { Renderer } from './render.ts';
import { Restarts } from './restarts.ts';
import type { Template } from './template.ts';

/** Word checks spelling and hyphenates by the language of the default style. */
function setLanguage({ file, ownWords: { language } }: Template): void {
  const [path] = file.related('styles');
  if (!path || !language) return;
  const styles = file.read(path);
  const end = Math.max(0, styles.indexOf('</w:rPrDefault>'));
  file.write(
    path,
    styles.slice(0, end).replace(/(<w:lang\s[^<>]*?w:val=")[^"]*/, `$1${language}`) + styles.slice(end),
  );
}

export function fillTemplate(template: Template, content: ReportContent): Parts {
  const { file, stories, stores, words, usage } = template;
  setLanguage(template);
  const canvas = new Canvas(
    file,
    stories.map(({ xml }) => xml),
    words,
  );
  const restarts = new Restarts(canvas);
  const renderer = new Renderer(canvas, new Report(content, words, usage.layout), restarts);
  for (const { path, steps } of stories) {
    const xml = renderer.part(steps);
    file.write(path, path === file.main ? withContents(canvas, xml) : xml);
  }
  for (const store of stores)
    file.write(
      store.path,
      fillStore(store, (steps) => renderer.part(steps)),
    );
  canvas.saveLists();
  restarts.save();
  return file.finish();
}
