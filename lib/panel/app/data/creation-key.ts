import { randomSecret } from '../../../core/secrets.ts';
import { useDraft } from './draft.ts';

export interface CreationKey {
  /** A request has gone out with it, and may have created the record. */
  isUsed: boolean;
  headers(): Record<string, string>;
  /** The next request is for another record. */
  forget(): void;
}

/**
 * One `Idempotency-Key` for every attempt to create a draft's record, whatever the user does in between.
 * If the draft was edited after an attempt that arrived, the request fails with `AlreadyCreated`.
 */
export function useCreationKey(draftName: string): CreationKey {
  const [stored, store] = useDraft<string>(`creation-key:${draftName}`);
  // One submission may forget a key and take the next before the view is drawn again.
  let key = stored;
  return {
    isUsed: stored !== undefined,
    headers() {
      key ??= randomSecret(32);
      store(key);
      return { 'Idempotency-Key': key };
    },
    forget() {
      key = undefined;
      store(undefined);
    },
  };
}
