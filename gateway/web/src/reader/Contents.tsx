import type { Report } from "@proto/report_pb";
import { useEffect, useState } from "react";
import { anchorOf } from "./structure";

export function Contents({ report }: { report: Report }) {
  const [current, setCurrent] = useState("");
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        const entered = entries.find((entry) => entry.isIntersecting);
        if (entered) setCurrent(entered.target.id);
      },
      { rootMargin: "-20% 0px -75%" },
    );
    for (const { id } of report.sections) {
      const element = document.getElementById(anchorOf(id));
      if (element) observer.observe(element);
    }
    return () => observer.disconnect();
  }, [report.sections]);

  return (
    <ol className="contents">
      {headed(report).map(({ id, heading }) => (
        <li key={id}>
          <a
            href={`#${anchorOf(id)}`}
            dir="auto"
            aria-current={anchorOf(id) === current || undefined}
          >
            {heading}
          </a>
        </li>
      ))}
    </ol>
  );
}

/** The sections that have both a heading and something under it. */
export function headed({ sections, claims }: Report) {
  const written = new Set(claims.map((claim) => claim.section));
  return sections.filter(({ id, heading, code }) => heading && (written.has(id) || code.length));
}
