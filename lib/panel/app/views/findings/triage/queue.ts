import { useRef, useState } from 'preact/hooks';
import { labelOf } from '../../../../../formats/text/words.ts';
import { api } from '../../../data/client.ts';
import { announce } from '../../../data/events.ts';
import {
  changeFinding,
  type Finding,
  type FindingVersion,
  readFinding,
  restoreFinding,
} from '../versions.ts';

const PAGE_SIZE = 20;

type Decision = Partial<Pick<Finding, 'status' | 'severity'>>;

interface Step {
  id: number;
  summary: string;
  isSkip?: true;
  /** How to undo the step, if it changed anything. */
  reversal?: {
    revisionId: number;
    previousRevisionId?: number;
    /** The version that this user wrote. The undo requires it, so it never overwrites a colleague's change. */
    written: FindingVersion;
    /** The revision that made `written`. */
    writtenRevisionId?: number;
  };
}

interface Position {
  shown?: FindingVersion;
  drafts: number;
  /** Someone else has changed the draft since it came on screen. */
  hasConflict?: boolean;
}

export interface TriageQueue {
  position?: Position;
  steps: Step[];
  /** Takes the draft off the screen at once, so that nothing acts on it while the other one loads. */
  goTo(findingId?: number): Promise<void>;
  decide(decision: Decision): Promise<void>;
  /** Runs a change to places of the draft on screen. */
  changePlaces(change: () => Promise<unknown>): Promise<void>;
  skip(): Promise<void>;
  undo(): Promise<void>;
}

async function reversalOf(before: FindingVersion, written: FindingVersion): Promise<Step['reversal']> {
  if (written.etag === before.etag) return undefined;
  const { items } = await api.call('GET /findings/{finding_id}/revisions', {
    finding_id: written.finding.id,
    query: { page_size: 2 },
  });
  const [latest, previous] = items;
  return (
    latest && {
      revisionId: latest.id,
      previousRevisionId: previous?.id,
      written,
      writtenRevisionId: latest.id,
    }
  );
}

export function useTriageQueue(pentest_id: number, filters: Record<never, never>): TriageQueue {
  const [position, setPosition] = useState<Position | undefined>(undefined);
  const steps = useRef<Step[]>([]).current;
  const shown = position?.shown;
  const requestCount = useRef(0);

  /** Without an id, the first draft that has not been skipped. */
  async function open(findingId?: number): Promise<void> {
    const request = ++requestCount.current;
    const skipped = new Set(steps.filter(({ isSkip }) => isSkip).map(({ id }) => id));
    for (let page = 1; ; page++) {
      const query = { ...filters, status: 'draft', page, page_size: PAGE_SIZE };
      const { items, total } = await api.call('GET /pentests/{pentest_id}/findings', { pentest_id, query });
      const id = findingId ?? items.find((item) => !skipped.has(item.id))?.id;
      if (!id && page * PAGE_SIZE < total) continue;
      const version = id ? await readFinding(id) : undefined;
      if (request === requestCount.current) setPosition({ shown: version, drafts: total });
      return;
    }
  }

  function goTo(findingId?: number): Promise<void> {
    setPosition(undefined);
    return open(findingId);
  }

  /** Shows the written version. Reading it again could hide a colleague's change that came just after. */
  function stayOn(written: FindingVersion, hasConflict = false): void {
    setPosition((now) =>
      now?.shown?.finding.id === written.finding.id ? { ...now, shown: written, hasConflict } : now,
    );
  }

  async function decide(decision: Decision): Promise<void> {
    if (!shown) return;
    const { id, ref } = shown.finding;
    const written = await changeFinding(shown, decision);
    if (!written) {
      announce('changed');
      await open(id);
      throw new Error(
        `A colleague or an import has changed ${ref}, so it was left alone. This is the new version.`,
      );
    }
    const summary = `${ref} is now ${labelOf(decision.status ?? decision.severity ?? '').toLowerCase()}`;
    steps.push({ id, summary, reversal: await reversalOf(shown, written) });
    if (decision.status) await open();
    else stayOn(written);
  }

  async function changePlaces(change: () => Promise<unknown>): Promise<void> {
    if (!shown) return;
    const { id, ref } = shown.finding;
    const before = await readFinding(id);
    await change();
    const written = await readFinding(id);
    steps.push({ id, summary: `Changed places of ${ref}`, reversal: await reversalOf(before, written) });
    stayOn(written, before.etag !== shown.etag);
  }

  async function skip(): Promise<void> {
    if (shown) steps.push({ id: shown.finding.id, summary: `Skipped ${shown.finding.ref}`, isSkip: true });
    await open();
  }

  async function undo(): Promise<void> {
    const step = steps.at(-1);
    if (!step) return;
    const { reversal } = step;
    const restored = reversal && (await restoreFinding(reversal.written, reversal.revisionId));
    steps.pop();
    if (reversal && !restored)
      throw new Error(`A colleague has changed ${reversal.written.finding.ref} since, so it was left alone.`);
    // The step before can be undone next, unless someone else's change lies between the two.
    const earlier = steps.findLast((each) => each.id === step.id && each.reversal)?.reversal;
    if (restored && earlier && earlier.writtenRevisionId === reversal.previousRevisionId)
      Object.assign(earlier, {
        written: restored,
        writtenRevisionId: (await reversalOf(reversal.written, restored))?.revisionId,
      });
    await open(step.id);
  }

  return { position, steps, goTo, decide, changePlaces, skip, undo };
}
