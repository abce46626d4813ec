import { type Citation, type Claim, Claim_Verdict as Verdict } from "@proto/report_pb";
import { memo, type SyntheticEvent, use } from "react";
import { Pointing } from "./pointing";
import { keyOf, strongestBySource } from "./structure";
import { lookOf } from "./verdicts";

export function CitationMark({ citation, claim }: { citation: Citation; claim?: Claim }) {
  const { select, hover } = use(Pointing);
  const show = (event: SyntheticEvent<HTMLElement>) =>
    hover({ anchor: event.currentTarget, citation });
  return (
    <button
      type="button"
      className="citation"
      aria-label={`Source ${citation.source}`}
      onMouseEnter={show}
      onFocus={show}
      onMouseLeave={() => hover()}
      onBlur={() => hover()}
      onClick={(event) => {
        event.stopPropagation();
        select({ claim, citation });
      }}
    >
      {citation.source}
    </button>
  );
}

/** A claim's citations and verdict. These buttons are the keyboard's way to its proof. */
function Marks({ claim }: { claim: Claim }) {
  return (
    <>
      {strongestBySource(claim.citations).map((citation) => (
        <CitationMark key={citation.source} citation={citation} claim={claim} />
      ))}
      {claim.verdict !== Verdict.SUPPORTED && (
        <button type="button" className="mark">
          {lookOf(claim.verdict).name}
        </button>
      )}
    </>
  );
}

type Props = { claim: Claim; selected: boolean; marked: boolean };

function useClaim({ claim, selected, marked }: Props) {
  const { select } = use(Pointing);
  if (!marked) return {};
  return {
    className: "claim",
    "data-claim": keyOf(claim),
    "data-verdict": lookOf(claim.verdict).name,
    "aria-current": selected || undefined,
    // Dragging across words to copy them is not a click on the sentence.
    onClick: () => getSelection()?.isCollapsed !== false && select({ claim }),
  };
}

export const Sentence = memo((props: Props) => (
  <>
    <span {...useClaim(props)}>
      <span className="words">{props.claim.text}</span>
      {props.marked && (
        <span className="marks">
          {/* A word joiner keeps the marks on the line of the last word. */}
          {"\u2060"}
          <Marks claim={props.claim} />
        </span>
      )}
    </span>{" "}
  </>
));

export const Row = memo((props: Props) => (
  <tr {...useClaim(props)}>
    {props.claim.cells.map((cell, index) => (
      <td key={index}>
        <span className="words">{cell}</span>
      </td>
    ))}
    {props.marked && (
      <td className="marks">
        <Marks claim={props.claim} />
      </td>
    )}
  </tr>
));
