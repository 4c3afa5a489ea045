export interface ShownEntry {
  /** Names joined by `/`, as users typed them. The host makes them safe for its system. */
  path: string;
  /** Absent for a folder. */
  content?: () => Promise<ReadableStream<Uint8Array>>;
}

/** Shows files on the desktop of the machine that runs the server. */
export interface FolderOpener {
  /** Each folder comes before its contents. Rejects with a `Refusal` when there is nowhere to show them. */
  show(entries: ShownEntry[]): Promise<void>;
}
