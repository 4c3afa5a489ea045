import { digest } from '../../../core/secrets.ts';
import { createYielder } from '../../../core/time-slices.ts';
import { reportCheckKinds } from '../../vocabularies.ts';
import type { ReportCall } from '../content/read.ts';
import type { Draft } from '../draft.ts';
import { cutProblems } from './cuts.ts';
import { leftoverProblems, secretProblems } from './left-in-text.ts';
import { mixUpProblems } from './mix-ups.ts';
import { loadOwnHosts } from './own-hosts.ts';
import { readPassages } from './passages.ts';
import { pictureProblems } from './pictures.ts';
import { printedTexts } from './printed-texts.ts';
import type { Problems } from './problem.ts';
import { emptyProblems } from './required.ts';
import { DIGEST_LENGTH } from './schemas.ts';
import { scopeProblems } from './scope.ts';
import { templateProblems } from './template.ts';
import { unapprovedProblems, waitingProblems } from './waiting.ts';

export async function findProblems(call: ReportCall, draft: Draft): Promise<Problems> {
  const { sql, pentest } = call;
  const passages = await readPassages(printedTexts(draft, pentest));
  const own = await loadOwnHosts(sql, pentest.id);
  const problems = [
    ...secretProblems(passages),
    ...(await mixUpProblems(call, passages, own)),
    ...(await scopeProblems(passages, own)),
    ...(await leftoverProblems(passages)),
    ...pictureProblems(draft.content, passages),
    ...emptyProblems(draft.content),
    ...(await unapprovedProblems(sql, pentest.id)),
    ...(await waitingProblems(sql, pentest.id)),
    ...cutProblems(draft.content),
    ...templateProblems(draft),
  ];
  const pause = createYielder();
  const byDigest: Problems = new Map();
  for (const problem of reportCheckKinds.flatMap((kind) => problems.filter((each) => each.kind === kind))) {
    byDigest.set(digest(JSON.stringify([problem.kind, problem.basis])).slice(0, DIGEST_LENGTH), problem);
    await pause();
  }
  return byDigest;
}
