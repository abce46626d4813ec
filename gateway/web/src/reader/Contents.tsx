import type { Section } from "@proto/report_pb";
import { useEffect, useState } from "react";
import { anchorOf } from "./structure";

export function Contents({ sections }: { sections: Section[] }) {
  const [current, setCurrent] = useState("");
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        const entered = entries.find((entry) => entry.isIntersecting);
        if (entered) setCurrent(entered.target.id);
      },
      { rootMargin: "-20% 0px -75%" },
    );
    for (const { id } of sections) {
      const element = document.getElementById(anchorOf(id));
      if (element) observer.observe(element);
    }
    return () => observer.disconnect();
  }, [sections]);

  return (
    <ol className="contents">
      {sections.map(({ id, heading }) => (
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
