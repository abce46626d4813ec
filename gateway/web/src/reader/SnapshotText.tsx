import type { Citation } from "@proto/report_pb";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { Button } from "@/ui/buttons";
import { indexOfCodePoint } from "./structure";

/** A snapshot can be a whole book, so only this many characters each side are laid out at first. */
const REACH = 8000;

export function SnapshotText({ text, citation }: { text: string; citation?: Citation }) {
  const [start, end] = useMemo(
    () => [
      indexOfCodePoint(text, citation?.start ?? 0),
      indexOfCodePoint(text, citation?.end ?? 0),
    ],
    [text, citation],
  );
  const [from, setFrom] = useState(() => wordBreak(text, start - REACH));
  const [to, setTo] = useState(() => wordBreak(text, end + REACH));
  const box = useRef<HTMLElement>(null);

  // `scrollIntoView` would move the report too.
  useLayoutEffect(() => {
    const mark = box.current?.querySelector("mark");
    if (box.current && mark) box.current.scrollTop = mark.offsetTop - box.current.clientHeight / 4;
  }, []);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling box must take the focus
    <section ref={box} className="snapshot" aria-label="The source as it was read" tabIndex={0}>
      {from > 0 && (
        <Button className="button more" onClick={() => setFrom(wordBreak(text, from - 4 * REACH))}>
          Show earlier text
        </Button>
      )}
      <p className="verbatim" dir="auto">
        {text.slice(from, start)}
        {end > start && <mark>{text.slice(start, end)}</mark>}
        {text.slice(end, to)}
      </p>
      {to < text.length && (
        <Button className="button more" onClick={() => setTo(wordBreak(text, to + 4 * REACH))}>
          Show later text
        </Button>
      )}
    </section>
  );
}

function wordBreak(text: string, near: number): number {
  if (near <= 0) return 0;
  return near + Math.max(0, text.slice(near, near + 200).search(/\s/));
}
