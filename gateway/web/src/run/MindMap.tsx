import type { SectionPlan } from "@proto/plan_pb";
import type { Run } from "@proto/run_pb";
import { Scale, Search } from "lucide-react";
import { percent } from "@/format";
import { Loading } from "@/ui/states";
import type { Log } from "./log";

/** The question branches into sections, and each into its searches and then its findings. */
export function MindMap({ run, log }: { run: Run; log: Log }) {
  if (!log.plan?.sections.length) return <Loading>Working out what to look for…</Loading>;
  return (
    <section className="mind-map" aria-label="Mind map">
      <p className="mind-root" dir="auto">
        {log.plan.title || run.question}
      </p>
      <ul className="branches">
        {log.plan.sections.map((section) => (
          <li key={section.id} className="mind-section">
            <p dir="auto">{section.heading || "Answer"}</p>
            <Leaves section={section} log={log} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Leaves({ section, log }: { section: SectionPlan; log: Log }) {
  const findings = log.findings.filter((finding) => finding.section === section.id);
  return (
    <ul className="branches">
      {section.queries.map((query, index) => (
        <li key={index} className="leaf muted">
          <Search /> <bdi className="grow">{query}</bdi>
        </li>
      ))}
      {[...Map.groupBy(findings, (finding) => finding.topic)].map(([topic, findings]) => (
        <li key={topic}>
          <strong dir="auto">{topic || "Findings"}</strong>
          <ul className="branches">
            {findings.map(({ text, confidence, contradictions }, index) => (
              <li key={index}>
                <bdi>{text}</bdi> <span className="badge">{percent(confidence)}</span>
                {contradictions.map((contradiction) => (
                  <p key={contradiction} className="leaf muted">
                    <Scale /> <bdi className="grow">Against: {contradiction}</bdi>
                  </p>
                ))}
              </li>
            ))}
          </ul>
        </li>
      ))}
    </ul>
  );
}
