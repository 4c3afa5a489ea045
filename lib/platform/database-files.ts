/** The files of a database that this host runs itself. With them, a scrub reaches what SQL cannot. */
export interface DatabaseFiles {
  /** Whether the disk can take this many bytes more, and the database still go on. */
  hasRoomFor(bytes: number): Promise<boolean>;
  /** Removes the write-ahead log so far, and every file that no table owns. */
  eraseLeftovers(): Promise<void>;
}
