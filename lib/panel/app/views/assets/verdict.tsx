import type { JSX } from 'preact';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import type { Verdict } from '../../../../tracker/scans/guard/schemas.ts';
import { api } from '../../data/client.ts';
import { type Load, useLoad } from '../../data/load.ts';
import { useCanEdit } from '../../data/session.ts';
import { DialogButton } from '../../ui/dialog.tsx';
import { Failure, Notice } from '../../ui/feedback.tsx';
import { Badge } from '../../ui/status.tsx';
import { AssetScope } from '../scope/markings.tsx';
import { LiftDialog } from './marking.tsx';

interface Props {
  asset: Asset;
  /** Has no data until the scope check has answered for the asset's current values. */
  verdict: Load<Verdict>;
}

/** Runs the scope check, because an asset marked in scope can still be excluded through a name, alias or site. */
export function useVerdict(asset: Asset | undefined): Load<Verdict> {
  const about = JSON.stringify([asset?.value, asset?.kind, asset?.scope, asset?.effective_scope]);
  async function ask(): Promise<{ about: string; verdict: Verdict } | undefined> {
    if (asset?.effective_scope !== 'in_scope') return undefined;
    const { pentest_id, value, kind } = asset;
    const query = { value, kind };
    return {
      about,
      verdict: await api.call('GET /pentests/{pentest_id}/scope/check', { pentest_id, query }),
    };
  }
  // Loaded once, because the check makes DNS lookups.
  const { data, ...load } = useLoad(ask, [about], { once: true });
  return { ...load, data: data?.about === about ? data.verdict : undefined };
}

export function VerdictBadge({ asset, verdict: { data } }: Props): JSX.Element | null {
  if (asset.effective_scope !== 'in_scope' || data?.allowed) return <AssetScope {...asset} />;
  return data ? <Badge tone="bad">Kept out</Badge> : null;
}

export function VerdictNotice({ asset, verdict: { data, error, reload } }: Props): JSX.Element {
  const canEdit = useCanEdit();
  if (!data || data.allowed) return <Failure error={error} retry={reload} />;
  const dialog = (close: () => void): JSX.Element => (
    <LiftDialog asset={asset} scope="in_scope" reason={data.reason} onLifted={reload} onClose={close} />
  );
  return (
    <Notice tone="warn">
      <span class="grow">Scans keep away from it: {data.reason}.</span>
      {canEdit && asset.kind === 'ip' && <DialogButton dialog={dialog}>Let this address in</DialogButton>}
    </Notice>
  );
}
