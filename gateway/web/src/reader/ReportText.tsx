import { type Claim, Claim_Form as Form, type Report, type Section } from "@proto/report_pb";
import type { CSSProperties, ReactNode } from "react";
import { CopyButton } from "@/ui/buttons";
import { Table } from "@/ui/data";
import { Row, Sentence } from "./Sentence";
import { anchorOf, type Block, blocksOf, keyOf } from "./structure";
import { wasChecked } from "./verdicts";

/** Room kept for a section of a report that is still arriving, so that what follows stays put. */
export type Reserved = { words: number; writing: boolean };

type Props = {
  report: Report;
  sections: Section[];
  selected?: string;
  reserved?: Map<string, Reserved>;
  sectionAction?: (section: Section) => ReactNode;
};

export function ReportText({ report, sections, selected, reserved, sectionAction }: Props) {
  const bySection = Map.groupBy(report.claims, (claim) => claim.section);
  const marked = wasChecked(report.claims);
  return (
    <article className="report" lang={report.language || undefined} aria-busy={!!reserved}>
      {sections.map((section) => {
        const claims = bySection.get(section.id) ?? [];
        const room = reserved?.get(section.id);
        return (
          <section key={section.id} id={anchorOf(section.id)} dir="auto">
            {section.heading && (
              <header>
                <h2>{section.heading}</h2>
                {section.digest && <span className="badge">Quoted</span>}
                {sectionAction?.(section)}
              </header>
            )}
            <div className="section-text" style={{ "--words": room?.words ?? 0 } as CSSProperties}>
              {blocksOf(claims).map((block, index) => (
                <BlockText key={index} block={block} selected={selected} marked={marked} />
              ))}
              {section.code.map((code, index) => (
                <figure key={index} dir="ltr">
                  <figcaption className="row small muted">
                    <span className="grow">{code.language} code is not checked</span>
                    <CopyButton text={code.text} />
                  </figcaption>
                  <pre>{code.text}</pre>
                </figure>
              ))}
              {room?.writing && <div className="unwritten" />}
            </div>
          </section>
        );
      })}
    </article>
  );
}

function BlockText({
  block,
  selected,
  marked,
}: {
  block: Block;
  selected?: string;
  marked: boolean;
}) {
  const Part = block.form === Form.TABLE_ROW ? Row : Sentence;
  const parts = (claims: Claim[]) =>
    claims.map((claim) => (
      <Part
        key={claim.position}
        claim={claim}
        selected={keyOf(claim) === selected}
        marked={marked}
      />
    ));
  const [first = []] = block.groups;
  if (block.form === Form.TABLE_ROW) {
    const columns = first[0]?.columns ?? [];
    return (
      <Table label={columns.join(", ")} columns={marked ? [...columns, "Source"] : columns}>
        {parts(first)}
      </Table>
    );
  }
  if (block.form !== Form.BULLET) return <p dir="auto">{parts(first)}</p>;
  return (
    <ul dir="auto">
      {block.groups.map((item, index) => (
        <li key={index}>{parts(item)}</li>
      ))}
    </ul>
  );
}
