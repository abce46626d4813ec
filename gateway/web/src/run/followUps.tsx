/** Ways to go on from a finished report. */
import type { Section } from "@proto/report_pb";
import type { Run } from "@proto/run_pb";
import { CornerDownRight, RotateCcw } from "lucide-react";
import { useState } from "react";
import { Button, IconButton, SendButton } from "@/ui/buttons";
import { Dialog } from "@/ui/Dialog";
import { Input, Prompt, submitting } from "@/ui/fields";
import { Part } from "@/ui/Page";
import { Failure } from "@/ui/states";
import { useStartRun } from "./useStartRun";

export function FollowUpBox({ run }: { run: Run }) {
  const [question, setQuestion] = useState("");
  const start = useStartRun();
  return (
    <>
      <Failure error={start.error} />
      <form
        className="composer"
        onSubmit={submitting(() => start.mutate({ question, parent: run.id }))}
      >
        <Prompt
          label="Follow-up question"
          placeholder="Ask a follow-up"
          value={question}
          onChange={(event) => setQuestion(event.target.value)}
        />
        <SendButton label="Ask" disabled={!question.trim()} busy={start.isPending} />
      </form>
    </>
  );
}

export function Suggestions({ run }: { run: Run }) {
  const start = useStartRun();
  if (!run.report?.followUps.length) return null;
  return (
    <Part title="Ask next">
      <ul className="suggestions">
        {run.report.followUps.map((question, index) => (
          <li key={index}>
            <button
              type="button"
              disabled={start.isPending}
              onClick={() => start.mutate({ question, parent: run.id })}
            >
              <CornerDownRight /> <bdi className="grow">{question}</bdi>
            </button>
          </li>
        ))}
      </ul>
      <Failure error={start.error} />
    </Part>
  );
}

export function RedoButton({ run, section }: { run: Run; section: Section }) {
  const [open, setOpen] = useState(false);
  const start = useStartRun();
  const redo = submitting(({ text }) =>
    start.mutate({ question: text("direction"), parent: run.id, redoSection: section.id }),
  );
  return (
    <>
      <IconButton
        icon={RotateCcw}
        label={`Redo “${section.heading}”`}
        onClick={() => setOpen(true)}
      />
      {open && (
        <Dialog label="Redo this section" onClose={() => setOpen(false)}>
          <form className="stack" dir="ltr" onSubmit={redo}>
            <h2>Redo this section</h2>
            <p className="muted">
              You get a new copy of the report, in which the other sections stay as they are.
            </p>
            <Input
              label="What should change?"
              name="direction"
              placeholder="Give more figures"
              required
            />
            <Failure error={start.error} />
            <div className="row end">
              <Button onClick={() => setOpen(false)}>Keep it</Button>
              <Button type="submit" tone="primary" busy={start.isPending}>
                Redo
              </Button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  );
}
