import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { groupBy } from '../../../../core/grouping.ts';
import { labelOf } from '../../../../formats/text/words.ts';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import type { PassedOver } from '../../../../tracker/marking/schemas.ts';
import { api } from '../../data/client.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { LIFT_WARNING } from '../scope/markings.tsx';

/** Skips excluded assets, and addresses that an excluded name resolves to, and returns those. */
export async function markAssets(
  pentest_id: number,
  assets: Asset[],
  scope: Asset['scope'],
): Promise<PassedOver> {
  const passedOver: PassedOver = [];
  for (const [kind, ofKind] of groupBy(assets, 'kind')) {
    const body = { kind, scope, values: ofKind.map(({ value }) => value), keep_exclusions: true };
    const { passed_over } = await api.call('POST /pentests/{pentest_id}/assets/scope/bulk', {
      pentest_id,
      body,
    });
    passedOver.push(...passed_over);
  }
  return passedOver;
}

interface Lifting {
  asset: Asset;
  scope: Asset['scope'];
  /** Why it is out of scope now. */
  reason: string;
}

interface LiftProps extends Lifting {
  onLifted?(): void;
  onClose(): void;
}

export function LiftDialog({ asset, scope, reason, onLifted, onClose }: LiftProps): JSX.Element {
  const isOwn = asset.scope === 'out_of_scope';
  async function lift(): Promise<void> {
    await api.call('PATCH /assets/{asset_id}', { asset_id: asset.id, body: { scope } });
    onLifted?.();
  }
  return (
    <FormDialog
      title={isOwn ? `Mark ${asset.value} ${labelOf(scope).toLowerCase()}?` : `Let ${asset.value} in?`}
      submit={isOwn ? 'Lift the exclusion' : 'Let it in'}
      danger
      onSubmit={lift}
      onClose={onClose}
    >
      <p>{reason}.</p>
      <p>{isOwn ? LIFT_WARNING : 'Scans of this address will then also reach what is excluded there.'}</p>
    </FormDialog>
  );
}

interface Marker {
  /** Resolves with whether the asset was marked. If not, `question` is the dialog that asks to confirm. */
  mark(asset: Asset, scope: Asset['scope']): Promise<boolean>;
  question: JSX.Element | undefined;
}

/** Marks one asset, and asks first where that would lift an exclusion. */
export function useMarker(onLifted?: () => void): Marker {
  const [lifting, setLifting] = useState<Lifting | undefined>(undefined);
  async function mark(asset: Asset, scope: Asset['scope']): Promise<boolean> {
    const [passed] = await markAssets(asset.pentest_id, [asset], scope);
    if (passed) setLifting({ asset, scope, reason: passed.reason });
    return !passed;
  }
  const close = (): void => setLifting(undefined);
  return { mark, question: lifting && <LiftDialog {...lifting} onLifted={onLifted} onClose={close} /> };
}
