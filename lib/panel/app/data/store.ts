import { useEffect, useState } from 'preact/hooks';

/** A value that outlives the views that show it. */
export interface Store<Value> {
  get(): Value;
  set(value: Value): void;
  /** A hook: renders again whenever the value is set. */
  use(): Value;
}

export function createStore<Value>(value: Value): Store<Value> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    use() {
      const [, setShown] = useState({ value });
      useEffect(() => {
        const show = (): void => setShown((shown) => (shown.value === value ? shown : { value }));
        listeners.add(show);
        show();
        return () => listeners.delete(show);
      }, []);
      return value;
    },
  };
}
