/** Each verdict has a word and a shape as well as a colour. */
import "./report.css";
import { type Claim, Claim_Verdict as Verdict } from "@proto/report_pb";
import {
  CircleCheck,
  CircleQuestionMark,
  CircleSlash,
  CircleX,
  EyeOff,
  Lightbulb,
} from "lucide-react";
import { figure } from "@/format";
import { useOpenTab } from "@/ui/Tabs";

const SUPPORTED = {
  name: "supported",
  icon: CircleCheck,
  meaning: "The cited passage supports it. That does not make the passage true.",
};
const UNCERTAIN = {
  name: "uncertain",
  icon: CircleQuestionMark,
  meaning: "The checker could not tell. Read the passage and judge for yourself.",
};

const LOOKS = new Map([
  [Verdict.SUPPORTED, SUPPORTED],
  [Verdict.UNCERTAIN, UNCERTAIN],
  [
    Verdict.ANALYSIS,
    { name: "analysis", icon: Lightbulb, meaning: "The writer's own inference. It cites nothing." },
  ],
  [
    Verdict.UNSOURCED,
    {
      name: "unsourced",
      icon: CircleSlash,
      meaning: "It cites nothing, so it could not be checked.",
    },
  ],
  [
    Verdict.REJECTED,
    {
      name: "rejected",
      icon: CircleX,
      meaning: "The evidence contradicts it, or lacks a number or name in it.",
    },
  ],
]);

export const lookOf = (verdict: Verdict) => LOOKS.get(verdict) ?? UNCERTAIN;

/** Small talk and model knowledge carry no marks: a notice speaks for the whole. */
export const wasChecked = (claims: Claim[]) => claims.some((c) => c.verdict !== Verdict.UNSOURCED);

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  const { name, icon: Icon } = lookOf(verdict);
  return (
    <span className="verdict" data-verdict={name}>
      <Icon /> {name}
    </span>
  );
}

type TallyProps = { claims: Claim[]; withheld: number; onPick: (verdict: Verdict) => void };

export function Tally({ claims, withheld, onPick }: TallyProps) {
  const [, openTab] = useOpenTab();
  const groups = [...LOOKS]
    .map(([verdict, look]) => ({
      verdict,
      ...look,
      total: claims.filter((c) => c.verdict === verdict).length,
    }))
    .filter(({ total }) => total);
  return (
    <section className="tally" aria-label="Verdicts">
      <div className="tally-bar">
        {groups.map(({ name, total }) => (
          <span key={name} data-verdict={name} style={{ flexGrow: total }} />
        ))}
      </div>
      <div className="tally-counts">
        {groups.map(({ verdict, name, icon: Icon, meaning, total }) => (
          <button
            key={name}
            type="button"
            data-verdict={name}
            title={meaning}
            onClick={() => onPick(verdict)}
          >
            <Icon /> <b>{figure(total)}</b> {name}
          </button>
        ))}
        {!groups.length && <span>Each sentence is checked before it is shown.</span>}
        {withheld > 0 && (
          <button
            type="button"
            title="They failed the check. The receipt lists them."
            onClick={() => openTab("receipt")}
          >
            <EyeOff /> <b>{figure(withheld)}</b> withheld
          </button>
        )}
      </div>
    </section>
  );
}
