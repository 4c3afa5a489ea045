import { FileKeptError } from '../platform/file-store.ts';
import type { Bucket } from './bucket.ts';
import { listVersions, type Version } from './listing.ts';
import { denialIn } from './refusal.ts';

const ASK_AGAIN_MS = 10 * 60_000;

/** Deletes objects with all their versions, which takes one request where the bucket has no versioning. */
export class Deleter {
  readonly #bucket: Bucket;
  /** Versioning can be suspended, but never removed. */
  #isVersioned = false;
  #askedAt = Number.NEGATIVE_INFINITY;

  constructor(bucket: Bucket) {
    this.#bucket = bucket;
  }

  async delete(path: string): Promise<void> {
    if (!this.#isVersioned) {
      const leftMarker = await this.#deleteCurrent(path);
      if (!leftMarker && !(await this.#reportsVersioning())) return;
      this.#isVersioned = true;
    }
    try {
      await this.#deleteVersions(path);
    } catch (error) {
      if (error instanceof FileKeptError) await this.#hide(path);
      throw error;
    }
  }

  /** For `catch`: a denial means that the store keeps the content. */
  #kept(path: string, advice: string): (error: unknown) => never {
    return (error) => {
      throw new FileKeptError(`${this.#bucket.name} keeps ${path}: ${denialIn(error).answer}; ${advice}`);
    };
  }

  /** Whether that only added a delete marker. */
  async #deleteCurrent(path: string): Promise<boolean> {
    const response = await this.#bucket
      .send('DELETE', path)
      .catch(this.#kept(path, 'the key needs s3:DeleteObject'));
    return response?.headers.get('x-amz-delete-marker') === 'true';
  }

  /** Not every store tells of a delete marker, and not every key may ask this. */
  async #reportsVersioning(): Promise<boolean> {
    if (Date.now() - this.#askedAt < ASK_AGAIN_MS) return this.#isVersioned;
    const answer = await this.#bucket.ask({ versioning: '' }).catch((error) => void denialIn(error));
    this.#isVersioned ||= /<Status>(Enabled|Suspended)</.test(answer ?? '');
    this.#askedAt = Date.now();
    return this.#isVersioned;
  }

  /** Lists again until nothing is left, which also takes a history of any length page by page. */
  async #deleteVersions(path: string): Promise<void> {
    const deleted = new Set<string>();
    for (;;) {
      const versions = await listVersions(this.#bucket, path).catch(
        this.#kept(path, 'the bucket has versioning, so the key needs s3:ListBucketVersions'),
      );
      if (versions.length === 0) return;
      if (versions.some(({ id }) => deleted.has(id)))
        throw new FileKeptError(
          `${this.#bucket.name} keeps ${path}: it still lists a version that it deleted`,
        );
      // Markers go last, so that content that must stay is still hidden.
      const contents = versions.filter(({ isMarker }) => !isMarker);
      await this.#deleteEach(path, contents);
      await this.#deleteEach(
        path,
        versions.filter(({ isMarker }) => isMarker),
      );
      for (const { id } of versions) deleted.add(id);
    }
  }

  /** One locked version does not save the others. */
  async #deleteEach(path: string, versions: Version[]): Promise<void> {
    let denied: unknown;
    for (const { id } of versions) {
      await this.#bucket.send('DELETE', path, { query: { versionId: id } }).catch((error) => {
        denialIn(error);
        denied ??= error;
      });
    }
    if (denied)
      this.#kept(path, 'Object Lock holds a version, or the key needs s3:DeleteObjectVersion')(denied);
  }

  /** Only if it still shows, since each such deletion adds a marker. */
  async #hide(path: string): Promise<void> {
    const response = await this.#bucket.send('GET', path);
    if (!response) return;
    await response.body?.cancel();
    await this.#deleteCurrent(path);
  }
}
