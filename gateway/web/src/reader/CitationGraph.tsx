import type { Report } from "@proto/report_pb";
import { Network } from "lucide-react";
import { use, useState } from "react";
import { count } from "@/format";
import { Empty } from "@/ui/states";
import { Pointing } from "./pointing";
import { timesCited } from "./structure";

/** Sections on one side, sources on the other, and a line as thick as the sentences between them. */
export default function CitationGraph({ report }: { report: Report }) {
  const { select } = use(Pointing);
  const [lit, setLit] = useState<string | number>();
  const bySection = Map.groupBy(report.claims, (claim) => claim.section);
  const sections = report.sections
    .map((section) => ({ ...section, cited: timesCited(bySection.get(section.id) ?? []) }))
    .filter(({ cited }) => cited.size);
  const links = sections.flatMap(({ id, cited }, row) =>
    [...cited].map(([source, times]) => ({ section: id, row, source, times })),
  );
  // A source sits level with the sections that cite it, which keeps crossings few.
  const sources = report.sources
    .map((source) => {
      const own = links.filter((link) => link.source === source.number);
      const times = own.reduce((sum, link) => sum + link.times, 0);
      return {
        source,
        times,
        level: own.reduce((sum, link) => sum + link.row * link.times, 0) / times,
      };
    })
    .filter(({ times }) => times)
    .sort((a, b) => a.level - b.level);

  if (!links.length) {
    return (
      <Empty icon={Network} title="Nothing is cited">
        Once sentences cite sources, this shows which section rests on which.
      </Empty>
    );
  }

  const lighting = (id: string | number) => ({
    onMouseEnter: () => setLit(id),
    onFocus: () => setLit(id),
    onMouseLeave: () => setLit(undefined),
    onBlur: () => setLit(undefined),
  });

  return (
    <>
      <p className="muted">
        Which section rests on which source. A thicker line stands for more sentences.
      </p>
      <div className="citation-graph">
        <ul aria-label="Sections">
          {sections.map(({ id, heading, cited }) => (
            <li key={id}>
              <button
                type="button"
                {...lighting(id)}
                onClick={() => select({ claim: bySection.get(id)?.[0] })}
              >
                <bdi className="clipped">{heading || "Answer"}</bdi>
                <span className="muted small">{count(cited.size, "source")}</span>
              </button>
            </li>
          ))}
        </ul>
        <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
          {links.map(({ section, row, source, times }) => {
            const from = (row + 0.5) / sections.length;
            const to =
              (sources.findIndex((other) => other.source.number === source) + 0.5) / sources.length;
            return (
              <path
                key={`${section}/${source}`}
                d={`M0 ${from}C.5 ${from} .5 ${to} 1 ${to}`}
                strokeWidth={Math.min(0.6 + times * 1.1, 16)}
                opacity={lit === undefined ? 0.24 : lit === section || lit === source ? 0.75 : 0.06}
              />
            );
          })}
        </svg>
        <ul aria-label="Sources">
          {sources.map(({ source: { number, title }, times }) => (
            <li key={number}>
              <button
                type="button"
                {...lighting(number)}
                onClick={() => select({ source: number })}
              >
                <bdi className="clipped">
                  {number}. {title}
                </bdi>
                <span className="muted small">{count(times, "sentence")}</span>
              </button>
            </li>
          ))}
        </ul>
      </div>
    </>
  );
}
