import { SendInputRequest_Action as Action } from "@proto/research_pb";
import type { Run } from "@proto/run_pb";
import { FastForward, X } from "lucide-react";
import { useState } from "react";
import { useAction } from "@/api/queries";
import { research } from "@/api/services";
import { Button, IconButton, SendButton } from "@/ui/buttons";
import { Prompt, submitting } from "@/ui/fields";
import { Failure } from "@/ui/states";

export function Steering({ run: { id } }: { run: Run }) {
  const [text, setText] = useState("");
  const steer = useAction(research.sendInput, () => setText(""));
  const finish = useAction(research.sendInput);
  const cancel = useAction(research.cancelRun);
  return (
    <>
      <Failure error={steer.error ?? finish.error ?? cancel.error} />
      <form
        className="composer"
        onSubmit={submitting(() => steer.mutate({ id, action: Action.STEER, text }))}
      >
        <Prompt
          label="Steer the research"
          placeholder={steer.isSuccess ? "Noted. Anything else?" : "Steer it…"}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <Button
          tone="quiet"
          icon={FastForward}
          title="Stop researching, and write from what there is"
          busy={finish.isPending || finish.isSuccess}
          onClick={() => finish.mutate({ id, action: Action.FINISH })}
        >
          Finish now
        </Button>
        <IconButton
          icon={X}
          label="Cancel"
          busy={cancel.isPending}
          onClick={() => cancel.mutate({ id })}
        />
        <SendButton label="Steer" disabled={!text.trim()} busy={steer.isPending} />
      </form>
    </>
  );
}
