/** Form controls, and reading what was entered in them. */
import type { LucideIcon } from "lucide-react";
import { type ComponentProps, type ReactNode, type SubmitEvent, useId } from "react";

export class Entries {
  private readonly data: FormData;

  constructor(readonly form: HTMLFormElement) {
    this.data = new FormData(form);
  }

  /** Exactly as typed, as a password must be. */
  raw = (name: string) => String(this.data.get(name) ?? "");
  text = (name: string) => this.raw(name).trim();
  number = (name: string) => Number(this.text(name));
  list = (name: string) => this.text(name).match(/[^\s,]+/g) ?? [];
  has = (name: string) => this.data.has(name);
}

export function submitting(handle: (entries: Entries) => void) {
  return (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    handle(new Entries(event.currentTarget));
  };
}

export function Input({ label, ...rest }: ComponentProps<"input"> & { label: string }) {
  return (
    <label className="field">
      <span>{label}</span>
      <input dir="auto" {...rest} />
    </label>
  );
}

export function Select({ label, ...rest }: ComponentProps<"select"> & { label: string }) {
  return (
    <label className="field">
      <span>{label}</span>
      <select {...rest} />
    </label>
  );
}

/** A select that sits in a toolbar, and so shows an icon for its label. */
export function Picker(props: ComponentProps<"select"> & { label: string; icon: LucideIcon }) {
  const { label, icon: Icon, ...rest } = props;
  return (
    <span className="picker">
      <Icon />
      <select aria-label={label} title={label} {...rest} />
    </span>
  );
}

export function Checkbox({ children, ...rest }: ComponentProps<"input"> & { children: ReactNode }) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} />
      {children}
    </label>
  );
}

type SegmentedProps<Value> = {
  label: string;
  options: readonly { value: Value; label: string }[];
  value: Value;
  onChange: (value: Value) => void;
};

export function Segmented<Value>({ label, options, value, onChange }: SegmentedProps<Value>) {
  const name = useId();
  return (
    <div className="segmented" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option.label}>
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
          {option.label}
        </label>
      ))}
    </div>
  );
}

/** A growing box that Enter submits. Shift-Enter starts a line, and an IME keeps its Enter. */
export function Prompt({ label, ...rest }: ComponentProps<"textarea"> & { label: string }) {
  return (
    <textarea
      className="prompt"
      aria-label={label}
      dir="auto"
      rows={1}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
        event.preventDefault();
        event.currentTarget.form?.querySelector<HTMLElement>("[type=submit]")?.click();
      }}
      {...rest}
    />
  );
}
