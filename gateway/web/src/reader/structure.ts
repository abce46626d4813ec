/** A report's claims, arranged as the reader sees them. */
import type { Source } from "@proto/evidence_pb";
import {
  type Citation,
  type Claim,
  Claim_Form as Form,
  type Report,
  type Section,
} from "@proto/report_pb";

/** Paragraphs hold one group; lists one for each item; tables one, whose claims are the rows. */
export type Block = { form: Form; groups: Claim[][] };

export function blocksOf(claims: Claim[]): Block[] {
  const blocks: Block[] = [];
  let previous: Claim | undefined;
  for (const claim of claims) {
    const last = previous?.form === claim.form ? blocks.at(-1) : undefined;
    if (last && previous?.block === claim.block) last.groups.at(-1)?.push(claim);
    else if (last && claim.form === Form.BULLET) last.groups.push([claim]);
    else blocks.push({ form: claim.form, groups: [[claim]] });
    previous = claim;
  }
  return blocks;
}

/** The sections that have something in them. */
export function written({ sections, claims }: Report): Section[] {
  const filled = new Set(claims.map((claim) => claim.section));
  return sections.filter(({ id, code }) => filled.has(id) || code.length);
}

export const keyOf = (claim: Claim) => `${claim.section}/${claim.position}`;

export const anchorOf = (section: string) => `section-${section}`;

/** The first citation of each source: the strongest, since they come strongest first. */
export function strongestBySource(citations: Citation[]): Citation[] {
  return citations.filter(
    (c, index) => citations.findIndex((o) => o.source === c.source) === index,
  );
}

/** How many of the claims cite each source. */
export function timesCited(claims: Claim[]): Map<number, number> {
  const times = new Map<number, number>();
  for (const { source } of claims.flatMap((claim) => strongestBySource(claim.citations))) {
    times.set(source, (times.get(source) ?? 0) + 1);
  }
  return times;
}

export function sourceOf(report: Report, number?: number): Source | undefined {
  return report.sources.find((source) => source.number === number);
}

export function originOf(source?: Source): string {
  if (!source?.fileName) return source?.domain ?? "";
  return source.fileName === source.title ? "Your file" : source.fileName;
}

/** Offsets count code points, and JavaScript's strings count UTF-16 units. */
export function indexOfCodePoint(text: string, offset: number): number {
  let index = 0;
  for (let seen = 0; seen < offset && index < text.length; seen++) {
    index += (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
  }
  return index;
}
