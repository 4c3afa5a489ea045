import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { type Failure as Refused, Uploader } from '../../../../client/bundle-uploader.ts';
import type { CollectionAddress } from '../../../../client/taxii2.ts';
import { useAction } from '../../data/action.ts';
import { DropZone } from '../../ui/drop-zone.tsx';
import { describeRefusedObjects } from '../../ui/failure-text.ts';
import { Failure, Notice } from '../../ui/feedback.tsx';
import { formatBytes, formatCount, plural } from '../../ui/format.ts';
import { Meter } from '../../ui/status.tsx';
import { Table } from '../../ui/table.tsx';
import { MAX_BYTES, readBundles } from './bundle-files.ts';
import { exchange } from './connection.ts';

const MAX_LISTED = 100;

interface Outcome {
  total: number;
  stored: number;
  failed: number;
  refused: Refused[];
}

/** Reported only to a user who has left. One who stays sees the table of what was refused. */
class PartlyRefused extends Error {}

export function BundleUpload({ address }: { address: CollectionAddress }): JSX.Element {
  const { run, busy, error } = useAction('Uploading STIX bundles');
  const [outcome, setOutcome] = useState<Outcome | undefined>(undefined);

  async function upload(files: File[]): Promise<void> {
    setOutcome(undefined);
    const bundles = await readBundles(files);
    const total = bundles.reduce((sum, { count }) => sum + count, 0);
    if (total === 0) throw new Error('There are no STIX objects in that.');
    const refused: Refused[] = [];
    const uploader = new Uploader(
      exchange.taxii2.destination(address),
      (failure) =>
        refused.length < MAX_LISTED &&
        refused.push({ ...failure, message: describeRefusedObjects(failure.message) }),
    );
    await uploader.learnLimit();
    for await (const _ of uploader.upload(bundles))
      setOutcome({ total, stored: uploader.stored, failed: uploader.failed, refused });
    if (refused[0]) {
      const share = `${formatCount(uploader.failed)} of ${plural(total, 'object')}`;
      throw new PartlyRefused(`The server refused ${share}. The first: ${refused[0].message}`);
    }
  }

  return (
    <>
      {busy ? (
        <Meter label="Uploading" share={outcome ? (outcome.stored + outcome.failed) / outcome.total : 0} />
      ) : (
        <DropZone
          label="Upload STIX bundles"
          hint={`Drop JSON or gzipped JSON files here or choose them, up to ${formatBytes(MAX_BYTES)}. Uploading an object again is safe.`}
          onFiles={(files) => run(() => upload(files))}
        />
      )}
      {!(error instanceof PartlyRefused) && <Failure error={error} />}
      {outcome && (
        <Notice tone={outcome.stored === outcome.total ? 'good' : 'warn'}>
          Stored {formatCount(outcome.stored)} of {plural(outcome.total, 'object')}.
          {outcome.failed > 0 && ` The server refused ${formatCount(outcome.failed)}.`}
          {outcome.failed > MAX_LISTED && ` Up to ${MAX_LISTED} are listed.`}
        </Notice>
      )}
      {outcome && outcome.refused.length > 0 && (
        <Table
          label="Refused objects"
          items={outcome.refused}
          keyOf={(each) => outcome.refused.indexOf(each)}
          columns={[
            {
              title: 'Refused',
              kind: 'main',
              cell: ({ file, id, message }) => (
                <>
                  {message}{' '}
                  <span class="muted">
                    {file} {id}
                  </span>
                </>
              ),
            },
          ]}
        />
      )}
    </>
  );
}
