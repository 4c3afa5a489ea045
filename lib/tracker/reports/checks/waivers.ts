import { quote, Refusal } from '../../../core/refusal.ts';
import { createYielder } from '../../../core/time-slices.ts';
import type { Sql } from '../../../platform/db.ts';
import { withoutSecrets } from '../../findings/printing/mask.ts';
import type { Caller } from '../../operations/caller.ts';
import { seesEveryPentest } from '../../operations/visibility.ts';
import { findSecrets } from '../text/secrets.ts';
import type { Problems } from './problem.ts';
import { secretHider, type Verdict } from './showing.ts';

/** Checks that are waived together share a reason, and that for another engagement may name its client. */
export function withoutReasonsOf<Waiver extends { reason: string }>(
  hidden: { reason: string }[],
  shown: Waiver[],
): Waiver[] {
  const reasons = new Set(hidden.map(({ reason }) => reason));
  return shown.map((waiver) => (reasons.has(waiver.reason) ? { ...waiver, reason: 'Withheld' } : waiver));
}

export async function withWaivers(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  problems: Problems,
): Promise<{ standing: Verdict[]; waived: Verdict[] }> {
  const rows = await sql<(NonNullable<Verdict['waiver']> & { digest: string; kind: string })[]>`
    select id, digest, kind, reason, waived_by, waived_at from tracker_report_waivers where pentest_id = ${pentestId}`;
  const unseen = (await seesEveryPentest(sql, caller))
    ? []
    : rows.filter(({ kind, digest }) => kind === 'other_engagement' && !problems.has(digest));
  const waivers = new Map(
    withoutReasonsOf(unseen, rows).map(({ digest, kind: _, ...waiver }) => [digest, waiver]),
  );
  const pause = createYielder();
  const [standing, waived]: [Verdict[], Verdict[]] = [[], []];
  for (const [digest, { kind, message, places, quote, count }] of problems) {
    const waiver = waivers.get(digest) ?? null;
    (waiver ? waived : standing).push({ kind, message, places, quote, count, digest, waiver });
    await pause();
  }
  return { standing, waived };
}

/** A reason outlives the text that it is about, so it keeps none of the report's secrets, and no other. */
function keptReason(reason: string, problems: Problems): string {
  const kept = secretHider(problems)(reason);
  const others = findSecrets(kept, true, () => false);
  return withoutSecrets(kept, others).text;
}

/** Only a check that the caller can see now is waived, and only its digest and kind are kept. An earlier waiver stays. */
export async function waive(
  sql: Sql,
  pentestId: number,
  username: string,
  problems: Problems,
  { digests, reason }: { digests: string[]; reason: string },
): Promise<{ updated: number }> {
  const unknown = digests.find((digest) => !problems.has(digest));
  if (unknown)
    throw new Refusal(
      'conflict',
      `The report has no check ${quote(unknown)}, so nothing was waived. Its text may have changed; read the checks again`,
    );
  const kinds = digests.map((digest) => problems.get(digest)?.kind as string);
  const { count } = await sql`
    insert into tracker_report_waivers (pentest_id, digest, kind, reason, waived_by)
    select ${pentestId}, digest, kind, ${keptReason(reason, problems)}, ${username}
    from unnest(${digests}::text[], ${kinds}::text[]) as checks (digest, kind)
    on conflict do nothing`;
  return { updated: count };
}

export async function withdrawWaiver(sql: Sql, id: number): Promise<void> {
  await sql`delete from tracker_report_waivers where id = ${id}`;
}
