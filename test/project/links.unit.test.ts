import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { projectRoot } from '../support/paths.ts';

const pages = [
  ...readdirSync(projectRoot),
  ...readdirSync(join(projectRoot, 'docs'), { recursive: true }).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));

const tokensOf = (page) => new MarkdownIt().parse(readFileSync(join(projectRoot, page), 'utf8'), {});

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

const relativeLinksOf = (page) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .map((token) => token.attrGet('href') ?? token.attrGet('src'))
    .filter((link) => link && !URL.canParse(link));

test.each(pages)('every relative link and anchor in %s leads somewhere', (page) => {
  const broken = relativeLinksOf(page).filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(projectRoot, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("the manual's index leads to every page", () => {
  const listed = relativeLinksOf('docs/README.md').map((link) => join('docs', link));
  expect(pages.filter((page) => page.startsWith('docs/') && !listed.includes(page))).toEqual([
    'docs/README.md',
  ]);
});
