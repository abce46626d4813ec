import { type Run, Run_State as State } from "@proto/run_pb";
import { CircleStop, Repeat2, SearchX, TriangleAlert } from "lucide-react";
import { Link } from "wouter";
import { Empty, Failure, Notice } from "@/ui/states";

/** What to know of how a run ended, unless it simply succeeded. */
export function Outcome({ run }: { run: Run }) {
  const again = new URLSearchParams({ q: run.question, workspace: run.workspace });
  const askAgain = <Link href={`/?${again}`}>Edit the question and ask again</Link>;
  switch (run.state) {
    case State.FAILED:
      return (
        <>
          <Failure error={run.error} />
          <p>{askAgain}</p>
        </>
      );
    case State.CANCELLED:
      return <Notice icon={CircleStop}>You cancelled this research. {askAgain}.</Notice>;
    case State.PARTIAL:
      return (
        <Notice icon={TriangleAlert}>
          This report is partial. Its limitations, at the end, say what it lacks.
        </Notice>
      );
    case State.NO_EVIDENCE:
      return (
        <Empty icon={SearchX} title="No evidence was found">
          The searches worked, but nothing relevant came back, so nothing was written. Try other
          words, fewer filters or your own files. {askAgain}.
        </Empty>
      );
    default:
      if (!run.cached) return null;
      return (
        <Notice icon={Repeat2}>
          This answer is reused from your earlier question “
          <bdi>{run.reusedQuestion || run.question}</bdi>”.{" "}
          <Link href={`/?${again}&fresh`}>Research it afresh</Link>.
        </Notice>
      );
  }
}
