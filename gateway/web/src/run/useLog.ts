import { type Event, EventSchema } from "@proto/run_pb";
import { useEffect, useRef, useState } from "react";
import { decode, route } from "@/api/client";
import { refresh } from "@/api/queries";
import { research } from "@/api/services";
import { applied, EMPTY_LOG } from "./log";

const KINDS = EventSchema.fields.filter((field) => field.oneof).map((field) => field.name);
/** Events are drawn in batches, so that replaying thousands costs a few renders. */
const BATCH_MS = 60;
const RECONNECT_MS = 1500;

/** Follows a run's events from the first, picking up after the last one seen if the line drops. */
export function useLog(id: string, wanted: boolean) {
  const [log, setLog] = useState(EMPTY_LOG);
  const [lost, setLost] = useState(false);
  const seen = useRef(0);
  const listening = wanted && !log.finished;

  useEffect(() => {
    if (!listening) return;
    const batch: Event[] = [];
    let stream: EventSource;
    let retry: number;

    function flush() {
      const events = batch.splice(0);
      setLog((log) => events.reduce(applied, log));
    }

    function receive({ type, data, lastEventId }: MessageEvent<string>) {
      seen.current = Number(lastEventId);
      if (batch.push(decode(EventSchema, { [type]: JSON.parse(data) })) === 1)
        setTimeout(flush, BATCH_MS);
      if (type !== "finished") return;
      stream.close();
      refresh();
    }

    function connect() {
      stream = new EventSource(route(research.watchRun, { id, afterSequence: seen.current }).url);
      for (const kind of KINDS) stream.addEventListener(kind, receive);
      stream.onopen = () => setLost(false);
      // The browser would give up for good on an HTTP error, such as a proxy's during a restart.
      stream.onerror = () => {
        stream.close();
        setLost(true);
        // A stream cannot say why it failed. Reading the run again finds a deletion or a sign-out.
        refresh();
        retry = setTimeout(connect, RECONNECT_MS);
      };
    }

    connect();
    return () => {
      stream.close();
      clearTimeout(retry);
    };
  }, [id, listening]);

  return { log, lost: lost && listening };
}
