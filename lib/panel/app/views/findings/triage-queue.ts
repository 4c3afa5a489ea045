import { useRef, useState } from 'preact/hooks';
import { labelOf } from '../../../../text/words.ts';
import { api } from '../../data/api.ts';
import { type Changes, changeFinding, type Finding, readFinding, type Version } from './versions.ts';

const PAGE_SIZE = 20;

type Decision = Partial<Pick<Finding, 'status' | 'severity'>>;

interface Step {
  id: number;
  summary: string;
  /** What takes it back. A skip changed nothing. */
  reversal?: Decision;
}

interface Position {
  shown?: Version;
  drafts: number;
}

export interface TriageQueue {
  position?: Position;
  steps: Step[];
  open(findingId?: number): Promise<void>;
  decide(decision: Decision): Promise<void>;
  skip(): Promise<void>;
  undo(): Promise<void>;
}

export function useTriageQueue(pentest_id: number, selection: Record<never, never>): TriageQueue {
  const [position, setPosition] = useState<Position | undefined>(undefined);
  const steps = useRef<Step[]>([]).current;
  // What this user last wrote, so that an undo never overwrites a colleague.
  const written = useRef(new Map<number, Version>()).current;
  const shown = position?.shown;

  /** Without an id, the first draft that has not been skipped. */
  async function open(findingId?: number): Promise<void> {
    const skipped = new Set(steps.filter(({ reversal }) => !reversal).map(({ id }) => id));
    for (let page = 1; ; page++) {
      const query = { ...selection, status: 'draft', page, page_size: PAGE_SIZE };
      const { items, total } = await api.call('GET /pentests/{pentest_id}/findings', { pentest_id, query });
      const id = findingId ?? items.find((item) => !skipped.has(item.id))?.id;
      if (id || page * PAGE_SIZE >= total)
        return setPosition({ shown: id ? await readFinding(id) : undefined, drafts: total });
    }
  }

  async function write(version: Version, changes: Changes): Promise<void> {
    const { id, ref } = version.finding;
    const saved = await changeFinding(version, changes);
    if (saved) {
      written.set(id, saved);
      return;
    }
    await open(id);
    throw new Error(`A colleague has changed ${ref}, so it was left alone. This is their version.`);
  }

  async function decide(decision: Decision): Promise<void> {
    if (!shown) return;
    const { id, ref, status, severity } = shown.finding;
    await write(shown, decision);
    const summary = `${ref} is now ${labelOf(decision.status ?? decision.severity ?? '').toLowerCase()}`;
    steps.push({ id, summary, reversal: decision.status ? { status } : { severity } });
    await open(decision.status ? undefined : id);
  }

  async function skip(): Promise<void> {
    if (shown) steps.push({ id: shown.finding.id, summary: `Skipped ${shown.finding.ref}` });
    await open();
  }

  async function undo(): Promise<void> {
    const step = steps.at(-1);
    if (!step) return;
    const version = written.get(step.id);
    if (step.reversal && version) {
      const saved = await changeFinding(version, step.reversal);
      steps.pop();
      if (!saved)
        throw new Error(`A colleague has changed ${version.finding.ref} since, so it was left alone.`);
      written.set(step.id, saved);
    } else steps.pop();
    await open(step.id);
  }

  return { position, steps, open, decide, skip, undo };
}
