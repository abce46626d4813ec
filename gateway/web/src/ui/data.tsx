/** Small ways of showing figures and lists. */
import type { ReactNode } from "react";
import { percent } from "@/format";
import { Message } from "./states";

export function Stats({ of }: { of: Record<string, string> }) {
  return (
    <dl className="stats">
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Points({ of }: { of: string[] }) {
  if (!of.length) return null;
  return (
    <ul className="points">
      {of.map((point, index) => (
        <li key={index} dir="auto">
          <Message text={point} />
        </li>
      ))}
    </ul>
  );
}

export function Meter({ label, share }: { label: string; share: number }) {
  return (
    <div className="meter">
      <span>{label}</span>
      <span className="meter-track">
        <span style={{ width: percent(share) }} />
      </span>
      <span>{percent(share)}</span>
    </div>
  );
}

/** A table that scrolls sideways, by keyboard too, where it does not fit. */
export function Table(props: { label: string; columns: string[]; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling box must take the focus
    <div className="table" tabIndex={0}>
      <table aria-label={props.label}>
        <thead>
          <tr>
            {props.columns.map((column, index) => (
              <th key={index} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}

export function Rows({ of }: { of: ReactNode[][] }) {
  return of.map((cells, row) => (
    <tr key={row}>
      {cells.map((cell, column) => (
        <td key={column}>
          <bdi>{cell}</bdi>
        </td>
      ))}
    </tr>
  ));
}
