import { maskSecrets } from '../../findings/printing/mask.ts';
import type { ReportEvidence } from '../content/evidence.ts';
import type { ReportContent } from '../content/read.ts';
import type { Pause, TextCheck } from './mentions.ts';
import { findingPlace, type Problem } from './problem.ts';

const MAX_QUOTE_LENGTH = 120;

type Obstacle = NonNullable<ReportEvidence['obstacle']>;

/** Any other file is named in the report, which is all that can be done with it. */
function describe({ kind, limit }: Obstacle): [Problem['kind'], string] | undefined {
  const described: Record<Obstacle['kind'], [Problem['kind'], string] | undefined> = {
    not_image: undefined,
    missing: ['broken_picture', 'Its content is missing from the file store'],
    unreadable: ['broken_picture', 'It is damaged, or in a format that a report cannot show'],
    too_large: ['broken_picture', `It is larger than ${limit} MiB, so the report only names it`],
    too_many_pixels: ['broken_picture', `It has over ${limit} megapixels, so the report only names it`],
    no_room: ['cut', `The report has ${limit} MiB of pictures already, so it only names this one`],
    no_room_for_webp: [
      'cut',
      `The report has ${limit} megapixels of WebP already, so it only names this one`,
    ],
    no_room_for_text: ['cut', `The report has ${limit} MiB of text files already, so it only names this one`],
  };
  return described[kind];
}

export function attachmentProblems({ pentest, findings }: ReportContent): Problem[] {
  return findings.writeUps.flatMap((finding) =>
    finding.attachments.flatMap(({ name, size, obstacle }): Problem[] => {
      const [kind, message = ''] = (obstacle && describe(obstacle)) ?? [];
      const place = findingPlace(pentest.id, finding, `attachment ${name}`);
      return kind ? [{ kind, message, places: [place], basis: [place.name, size, obstacle?.kind] }] : [];
    }),
  );
}

/** Attachments that cannot be shown, and pictures in the text that are none of its finding's attachments. */
export function pictureCheck(content: ReportContent, pause: Pause): TextCheck {
  const owners = new Map(
    content.findings.writeUps.flatMap((finding) => finding.attachments.map(({ id }) => [id, finding.id])),
  );
  const problems = attachmentProblems(content);
  const read: TextCheck['read'] = async ({ place, reading }) => {
    const broken = (message: string, written: string): Problem => ({
      kind: 'broken_picture',
      message,
      places: [place],
      quote: maskSecrets(written)
        .slice(0, MAX_QUOTE_LENGTH)
        .replace(/\p{Surrogate}/u, ''),
      basis: [place.name, written],
    });
    const missing = reading.attachments.filter(
      (id) => !place.findingId || owners.get(id) !== place.findingId,
    );
    const why = place.findingId
      ? 'The finding has no such attachment'
      : 'Only a finding can show an attachment';
    for (const id of missing) {
      problems.push(broken(why, `attachment:${id}`));
      await pause();
    }
    for (const written of reading.otherPictures) {
      problems.push(broken('This picture is no attachment, so it is not shown', `${written})`));
      await pause();
    }
  };
  return { read, problems: () => problems };
}
