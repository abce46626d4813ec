/** The two points at which a run can pause for its user. */
import { create } from "@bufbuild/protobuf";
import { type Plan, PlanSchema } from "@proto/plan_pb";
import { SendInputRequest_Action as Action } from "@proto/research_pb";
import type { Run, Waiting } from "@proto/run_pb";
import { type ReactNode, useState } from "react";
import { useAction } from "@/api/queries";
import { research } from "@/api/services";
import { clock } from "@/format";
import { Button } from "@/ui/buttons";
import { Points } from "@/ui/data";
import { Input, submitting } from "@/ui/fields";
import { Failure } from "@/ui/states";
import { PlanEditor, tidied } from "./PlanEditor";

type Props = { run: Run; waiting: Waiting };

export function PlanReview({ run, waiting }: Props) {
  const [edited, setEdited] = useState<Plan>();
  const plan = edited ?? waiting.plan ?? create(PlanSchema);
  const questions = plan.clarifyingQuestions;
  return (
    <Review
      run={run}
      waiting={waiting}
      title="Review the plan"
      lead="Edit any heading or search."
      prompt={
        questions.length
          ? "Your answers, or anything else to change"
          : "Or say in words what to change"
      }
      approval="Approve and research"
      plan={edited && tidied(edited)}
    >
      <PlanEditor plan={plan} onChange={setEdited} />
      {questions.length > 0 && <h3 className="eyebrow">Questions for you</h3>}
      <Points of={questions} />
    </Review>
  );
}

export function GapReview({ run, waiting }: Props) {
  return (
    <Review
      run={run}
      waiting={waiting}
      title={waiting.gaps.length ? "The critic found gaps" : "The critic found no gaps"}
      lead="Nothing has been written yet."
      prompt="Anything else to look for?"
      approval="Keep researching"
      finishing="Write it now"
    >
      <Points of={waiting.gaps} />
    </Review>
  );
}

type ReviewProps = Props & {
  title: string;
  lead: string;
  prompt: string;
  approval: string;
  finishing?: string;
  plan?: Plan;
  children: ReactNode;
};

function Review({ run: { id }, waiting, plan, ...props }: ReviewProps) {
  const input = useAction(research.sendInput);
  const cancel = useAction(research.cancelRun);
  const approve = submitting(({ text }) =>
    input.mutate({ id, action: Action.CONTINUE, text: text("text"), plan }),
  );
  return (
    <form className="card stack" aria-label={props.title} onSubmit={approve}>
      <header>
        <h2>{props.title}</h2>
        <p className="muted small">
          {props.lead} If you do nothing, the research goes on at {clock(waiting.expiresAt)}.
        </p>
      </header>
      {props.children}
      <Input label={props.prompt} name="text" />
      <Failure error={input.error ?? cancel.error} />
      <div className="row end review-actions">
        <Button tone="quiet" busy={cancel.isPending} onClick={() => cancel.mutate({ id })}>
          Cancel
        </Button>
        {props.finishing && (
          <Button onClick={() => input.mutate({ id, action: Action.FINISH })}>
            {props.finishing}
          </Button>
        )}
        <Button type="submit" tone="primary" busy={input.isPending}>
          {props.approval}
        </Button>
      </div>
    </form>
  );
}
