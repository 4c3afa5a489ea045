import type { JSX } from 'preact';
import { usePentest } from '../../data/session.ts';
import type { ButtonLook } from '../../ui/button.tsx';
import { DialogButton } from '../../ui/dialog.tsx';
import { Results } from '../search/results.tsx';
import { SearchBox } from '../search/search-box.tsx';

const SEARCHED_TYPES = 'finding,asset,alias,ip_range,observation,api_endpoint,port';

export interface Picked {
  id: string;
  label: string;
}

export function NodePicker({
  onPick,
  ...look
}: ButtonLook & { children: string; onPick(node: Picked): void }): JSX.Element {
  const pentest_id = usePentest().id;
  return (
    <DialogButton
      {...look}
      dialog={(close) => (
        <SearchBox title={look.children} onClose={close}>
          {(typing) => (
            <Results
              typing={typing}
              filter={{ pentest_id, type: SEARCHED_TYPES }}
              onPick={({ type, id, asset_id, title }) => {
                close();
                onPick({ id: type === 'alias' ? `asset:${asset_id}` : `${type}:${id}`, label: title });
              }}
            />
          )}
        </SearchBox>
      )}
    />
  );
}
