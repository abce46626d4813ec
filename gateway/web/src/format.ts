/** Numbers and dates in words. */
import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";

export const figure = (value: number) => value.toLocaleString();

export const percent = (share: number) => `${Math.round(share * 100)}%`;

export const dollars = (value: number) => `$${value.toFixed(value > 0 && value < 0.1 ? 4 : 2)}`;

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function count(value: number, one: string, many = `${one}s`): string {
  return `${figure(value)} ${value === 1 ? one : many}`;
}

export function duration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export function size(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function dates(options: Intl.DateTimeFormatOptions) {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time?: Timestamp) => (time ? format.format(timestampDate(time)) : "");
}

export const day = dates({ dateStyle: "medium" });
export const moment = dates({ dateStyle: "medium", timeStyle: "short" });
export const clock = dates({ timeStyle: "medium", hourCycle: "h23" });

/** The parts that are present, between dots. */
export function dotted(...parts: (string | false | 0 | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
